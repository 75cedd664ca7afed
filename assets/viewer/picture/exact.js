// Decodes pixels that were sent as deflated differences from a prediction: the other half of pipeline/encode/exact.go.

import { expect } from './reader.js';

/**
 * @param {Uint8Array<ArrayBuffer>} data
 * @param {number} size what it must inflate to
 */
async function inflate(data, size) {
  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(data);
      controller.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream('deflate-raw')).getReader();
  const out = new Uint8Array(size);
  let at = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    expect(at + part.value.length <= size, 'too many pixels');
    out.set(part.value, at);
    at += part.value.length;
  }
  expect(at === size, 'too few pixels');
  return out;
}

/**
 * Returns the median of left, above, and their sum less the corner between them.
 * @param {number} left
 * @param {number} above
 * @param {number} corner
 */
function predict(left, above, corner) {
  // Minima and maxima by sign masks: a photograph's branches cannot be foreseen.
  const lesser = (left - above) & ((left - above) >> 31);
  const low = above + lesser;
  const high = left - lesser;
  const over = left + above - corner - high;
  const capped = high + (over & (over >> 31)) - low;
  return low + (capped & ~(capped >> 31));
}

/**
 * @param {import('./surface.js').Surface} surface
 * @param {import('./reader.js').Rect} rect
 * @param {Uint8Array} planes
 * @param {number} at
 */
function restore({ pixels, width }, { x, y, w, h }, planes, at) {
  const area = planes.length / 3;
  for (let row = 0; row < h; row++) {
    for (let i = (y + row) * width + x, end = i + w, red = 0, green = 0, blue = 0, corner = 0; i < end; i++, at++) {
      const above = row > 0 ? pixels[i - width] : 0;
      const miss = planes[at];
      red = (predict(red, above & 255, corner & 255) + miss + planes[area + at]) & 255;
      green = (predict(green, (above >> 8) & 255, (corner >> 8) & 255) + miss) & 255;
      blue = (predict(blue, (above >> 16) & 255, (corner >> 16) & 255) + miss + planes[2 * area + at]) & 255;
      pixels[i] = 0xff000000 | (blue << 16) | (green << 8) | red;
      corner = above;
    }
  }
}

/**
 * @param {import('./surface.js').Surface} surface
 * @param {import('./reader.js').Rect[]} rects
 * @param {Uint8Array<ArrayBuffer>} data
 */
export async function decodeExact(surface, rects, data) {
  const area = rects.reduce((sum, r) => sum + r.w * r.h, 0);
  expect(area <= surface.pixels.length, 'pixels overlap');
  const planes = await inflate(data, 3 * area);
  let at = 0;
  for (const rect of rects) {
    restore(surface, rect, planes, at);
    at += rect.w * rect.h;
  }
}
