// Sends a paste ahead of the keys that ask for it, unless the host has that content already.
import { Kind } from '../records.js';
import { Lane } from './parcels.js';

const Format = Object.freeze({ text: 1, png: 2, terminalText: 3, tooLarge: 0xff });

/**
 * The same for the same content after a trip through a clipboard, which may change line ends and compresses pictures anew.
 * @param {string | Blob} content
 */
async function identify(content) {
  if (typeof content === 'string') return `text ${content.replaceAll('\r\n', '\n')}`;
  try {
    const picture = await createImageBitmap(content);
    const { width, height } = picture;
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }));
    canvas.drawImage(picture, 0, 0);
    picture.close();
    return `picture ${width} ${new Uint8Array(await crypto.subtle.digest('SHA-256', canvas.getImageData(0, 0, width, height).data))}`;
  } catch {
    return crypto.randomUUID(); // too large for a canvas, or no picture: like nothing else
  }
}

/** @param {Uint8Array | object} item */
const isPasteKey = (item) => item instanceof Uint8Array && item[0] === Kind.keyDown && !/(Left|Right)$/.test(new TextDecoder().decode(item));

export class Paster {
  #send;
  #report;
  /** @type {import('./parcels.js').Parcels | undefined} While the clipboard is permitted. */
  #parcels;
  /** @type {(() => Promise<string>) | undefined} The identity of what the host's clipboard holds. A picture is decoded for it only at a paste. */
  #known;
  /** @type {(Uint8Array | {over: boolean})[]} Pastes under way, and the input that waits behind them. */
  #held = [];
  /** @type {{over: boolean} | undefined} */
  #expected;
  #live = false;
  /** What is known went from here, and was not copied on the host. */
  #sent = false;

  /**
   * @param {import('../records.js').Send} send
   * @param {(report: import('../records.js').Report) => void} report
   */
  constructor(send, report) {
    this.#send = send;
    this.#report = report;
  }

  /** @param {import('./parcels.js').Parcels | undefined} parcels */
  connect(parcels) {
    if (parcels === this.#parcels) return;
    this.#parcels?.drop(Lane.clipboard);
    // Held keys are dropped with their paste: they would paste something else.
    [this.#parcels, this.#known, this.#held] = [parcels, undefined, []];
  }

  /**
   * The host drops a paste while it holds input back, so what was sent until it is live again may not be on its clipboard.
   * @param {boolean} live
   */
  onInput(live) {
    if (!this.#live && this.#sent) this.#known = undefined;
    this.#live = live;
  }

  /** @param {Uint8Array} record */
  forward(record) {
    if (this.#held.length) this.#held.push(record);
    else this.#send(record);
  }

  expect() {
    this.#held.push(this.#expected = { over: false });
  }

  /**
   * @param {string | Blob | undefined} content What the last `expect` was for.
   * @param {boolean} refused The content cannot cross, so its key must not paste whatever the host holds.
   * @param {boolean} terminal It is to replace the host's selection too, of which nothing is known.
   */
  async paste(content, refused, terminal) {
    const [parcels, turn] = [this.#parcels, this.#expected];
    if (refused && turn) this.#held = this.#held.filter((item, at) => at < this.#held.indexOf(turn) || !isPasteKey(item));
    const release = () => {
      if (turn) turn.over = true;
      for (let next; (next = this.#held[0]) && (next instanceof Uint8Array || next.over); this.#held.shift()) {
        if (next instanceof Uint8Array) this.#send(next);
      }
    };
    if (!content || !parcels) return release();
    const [before, identity] = [this.#known?.(), identify(content)];
    this.#known = () => identity;
    if (!terminal && await identity === await before) return release();
    const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : await content.arrayBuffer().catch(() => undefined);
    if (!bytes || parcels !== this.#parcels) return release();
    this.#sent = true;
    const textFormat = terminal ? Format.terminalText : Format.text;
    parcels.send(Lane.clipboard, [Uint8Array.of(typeof content === 'string' ? textFormat : Format.png), new Uint8Array(bytes)], release);
  }

  /** @param {Uint8Array<ArrayBuffer>} parcel */
  onCopy(parcel) {
    const [format, data] = [parcel[0], parcel.subarray(1)];
    /** @type {string | Blob | undefined} */
    let content;
    if (format === Format.text) content = new TextDecoder('utf-8', { ignoreBOM: true }).decode(data);
    if (format === Format.png) content = new Blob([data], { type: 'image/png' });
    [this.#known, this.#sent] = [content ? identify.bind(null, content) : undefined, false];
    this.#report({ type: 'copied', content, tooLarge: format === Format.tooLarge });
  }
}
