// The host's screen as the viewer holds it, with the operations that only copy pixels about.

import { expect, pieces, TILE } from './reader.js';

/** @typedef {import('./reader.js').Rect} Rect */

const CACHE_SLOTS = 4096;

/**
 * Copies w by h pixels between two bitmaps.
 * @param {Int32Array} to
 * @param {number} at
 * @param {number} toStride
 * @param {Int32Array} from
 * @param {number} start
 * @param {number} fromStride
 * @param {number} w
 * @param {number} h
 */
export function blit(to, at, toStride, from, start, fromStride, w, h) {
  for (; h > 0; h--, at += toStride, start += fromStride) {
    // A view costs more to make than a tile's row does to copy.
    if (w > TILE) to.set(from.subarray(start, start + w), at);
    else for (let i = 0; i < w; i++) to[at + i] = from[start + i];
  }
}

export class Surface {
  /** @type {(Int32Array | undefined)[]} */
  #cache = new Array(CACHE_SLOTS).fill(undefined);

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer).fill(0xff000000 | 0);
  }

  /**
   * Stores tiles, or paints from stored ones.
   * @param {Rect[]} rects
   * @param {import('./reader.js').Reader} reader gives each piece's slot
   * @param {boolean} keep
   */
  exchange(rects, reader, keep) {
    let slot = 0;
    for (const { x, y, w, h } of pieces(rects)) {
      slot += reader.int();
      expect(slot >= 0 && slot < CACHE_SLOTS && (keep || this.#cache[slot]), 'a stored tile is unknown');
      const tile = (this.#cache[slot] ??= new Int32Array(TILE * TILE));
      const inTile = (y % TILE) * TILE + (x % TILE);
      if (keep) blit(tile, inTile, TILE, this.pixels, y * this.width + x, this.width, w, h);
      else blit(this.pixels, y * this.width + x, this.width, tile, inTile, TILE, w, h);
    }
  }

  /**
   * Gives each pixel of the rectangles the one that lay at its place plus dx, dy.
   * @param {Rect[]} rects in an order that is safe within a row
   * @param {number} dx
   * @param {number} dy
   */
  move(rects, dx, dy) {
    const { pixels, width, height } = this;
    let top = height;
    let bottom = 0;
    for (const { x, y, w, h } of rects) {
      expect(x + dx >= 0 && y + dy >= 0 && x + w + dx <= width && y + h + dy <= height, 'a move comes from outside the picture');
      top = Math.min(top, y);
      bottom = Math.max(bottom, y + h);
    }
    // Row by row towards the source, so that no row is painted over before it is read.
    for (let i = 0, near = rects; i < bottom - top; i++) {
      const y = dy > 0 ? top + i : bottom - 1 - i;
      if (i % TILE === 0) near = rects.filter((r) => r.y < y + TILE && r.y + r.h > y - TILE);
      for (const r of near) {
        const from = (y + dy) * width + r.x + dx;
        if (y >= r.y && y < r.y + r.h) pixels.copyWithin(y * width + r.x, from, from + r.w);
      }
    }
  }
}
