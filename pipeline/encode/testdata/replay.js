// Plays recorded packets through the viewer's decoders, and holds the canvas against what the host had.

import { Picture } from '/picture/picture.js';

const imageDecoder = ImageDecoder;
let plays = 0;
// Chromium collects a video decoder that only its own callbacks lead to, even while it owes a frame.
let picture;

const [SOUND, REFUSED] = [0, 2];
const LOSSY = 0;
// Far above what the coarsest setting loses on the test's photographs, far below a misplaced tile.
const MAX_MEAN_ERROR = 30;

/** Returns what is wrong with the recording at url, or the empty string. */
export async function replay(url) {
  // Every other recording plays as in a browser without ImageDecoder.
  if (plays++ % 2) delete globalThis.ImageDecoder;
  else Object.assign(globalThis, { ImageDecoder: imageDecoder });
  const data = new Uint8Array(await (await fetch(url)).arrayBuffer());
  const view = new DataView(data.buffer);
  let at = 0;
  const number = () => view.getUint32((at += 4) - 4, true);
  const bytes = (length) => data.subarray(at, (at += length));

  const canvas = new OffscreenCanvas(1, 1);
  let before;
  picture = new Picture(canvas, () => (before = undefined));
  const read = () => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
  for (let step = 0; at < data.length; step++) {
    const fate = number();
    const damaged = fate !== SOUND;
    const packet = bytes(number());
    try {
      if (packet.length > 0) await picture.draw(packet);
      if (fate === REFUSED) return `step ${step} was not refused`;
    } catch (error) {
      if (!damaged) return `step ${step}: ${error.stack}`;
    }
    const shown = read();
    const words = new Int32Array(shown.buffer);
    for (let count = number(); count > 0; count--) {
      const [x, y, w, h] = [number(), number(), number(), number()];
      const fault = compare(shown, canvas.width, { x, y, w, h }, bytes(w * h * 4));
      if (fault) return `step ${step}, in ${w}x${h} at ${x},${y}: ${fault}`;
      for (let row = y; before && row < y + h; row++) {
        before.set(words.subarray(row * canvas.width + x, row * canvas.width + x + w), row * canvas.width + x);
      }
    }
    for (let i = 0; before && !damaged && i < words.length; i++) {
      if (words[i] !== before[i]) return `step ${step}: pixel ${i % canvas.width},${Math.floor(i / canvas.width)} changed unannounced`;
    }
    before = words;
  }
  picture.close();
  return '';
}

function compare(shown, width, { x, y, w, h }, truth) {
  let lossy = 0;
  let lost = 0;
  for (let row = 0, j = 0; row < h; row++) {
    for (let column = 0, i = ((y + row) * width + x) * 4; column < w; column++, i += 4, j += 4) {
      const error = Math.abs(shown[i] - truth[j]) + Math.abs(shown[i + 1] - truth[j + 1]) + Math.abs(shown[i + 2] - truth[j + 2]);
      if (truth[j + 3] === LOSSY) {
        lossy++;
        lost += error / 3;
      } else if (error !== 0) {
        return `pixel ${x + column},${y + row} is ${shown.subarray(i, i + 3)}, not ${truth.subarray(j, j + 3)}`;
      }
    }
  }
  return lossy >= 2048 && lost / lossy > MAX_MEAN_ERROR ? `lossy pixels are off by ${lost / lossy} on average` : '';
}
