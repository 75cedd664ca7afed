// Reads the numbers and rectangles of a picture packet. pipeline/wire writes them.

/** @typedef {{x: number, y: number, w: number, h: number}} Rect */

export const TILE = 64;
/** A host cuts a tile into 16 parts at most for one operation. */
const MAX_RECTS_PER_TILE = 32;

/**
 * @param {unknown} condition
 * @param {string} what
 * @returns {asserts condition}
 */
export function expect(condition, what) {
  if (!condition) throw new Error(`damaged picture packet: ${what}`);
}

export class Reader {
  #data;
  #at = 0;

  /** @param {Uint8Array} data */
  constructor(data) {
    this.#data = data;
  }

  get done() {
    return this.#at >= this.#data.length;
  }

  uint() {
    for (let value = 0, shift = 0; ; shift += 7) {
      expect(!this.done && shift < 28, 'a number is cut off or too large');
      const byte = this.#data[this.#at++];
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  }

  int() {
    const zigzag = this.uint();
    return (zigzag >> 1) ^ -(zigzag & 1);
  }

  bytes() {
    const length = this.uint();
    expect(this.#at + length <= this.#data.length, 'data is cut off');
    return /** @type {Uint8Array<ArrayBuffer>} */ (this.#data.subarray(this.#at, (this.#at += length)));
  }

  /**
   * Reads rectangles that lie inside a picture of the given size.
   * @param {number} width
   * @param {number} height
   */
  rects(width, height) {
    /** @type {Rect[]} */
    const rects = [];
    // Blocks of text may overlap by a line; far more than that would only keep the decoder busy.
    let room = 64 * width * height;
    let count = this.uint();
    expect(count <= MAX_RECTS_PER_TILE * Math.ceil(width / TILE) * Math.ceil(height / TILE), 'an operation has too many rectangles');
    for (let x = 0, y = 0; count > 0; count--) {
      x += this.int();
      y += this.int();
      const w = this.uint();
      const h = this.uint();
      room -= w * h;
      expect(x >= 0 && y >= 0 && w > 0 && h > 0 && x + w <= width && y + h <= height && room >= 0, 'a rectangle is outside the picture');
      rects.push({ x, y, w, h });
    }
    return rects;
  }
}

/**
 * Cuts rectangles at the edges of tiles, each in reading order.
 * @param {Rect[]} rects
 */
export function pieces(rects) {
  /** @type {Rect[]} */
  const cut = [];
  for (const r of rects) {
    for (let y = r.y, h; y < r.y + r.h; y += h) {
      h = Math.min(TILE - (y % TILE), r.y + r.h - y);
      for (let x = r.x, w; x < r.x + r.w; x += w) {
        w = Math.min(TILE - (x % TILE), r.x + r.w - x);
        cut.push({ x, y, w, h });
      }
    }
  }
  return cut;
}
