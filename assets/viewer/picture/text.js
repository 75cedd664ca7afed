// Decodes text and widgets: the other half of pipeline/encode/text, which explains the scheme.

import { Palette } from './colours.js';
import { NUMBER_ODDS, RangeDecoder } from './rangecoder.js';
import { expect } from './reader.js';
import { Predictor, SYMBOL_BITS } from './symbols.js';

const MAX_SHORT = 123;
const LONG_BLANK = 124;
const REST_BLANK = 125;
const REPEAT_LEFT = 126;
const FIRST_ENTRY = 127;
const MAX_ENTRIES = (1 << SYMBOL_BITS) - (1 << 14);
const MAX_PIXELS = 1 << 21;
const MAX_BAND = 64;
const MAX_DEPTH = 10;
const MIN_REPEATS = 6;
const OPAQUE = 0xff000000 | 0;
const RGB = 0xffffff;

/** What the encoder and the decoder learn in step. */
class Model {
  predictor = new Predictor();
  palette = new Palette();
  gap = new Int16Array(NUMBER_ODDS);
  height = new Int16Array(NUMBER_ODDS);
  splitAt = new Int16Array(NUMBER_ODDS);
  blanks = new Int16Array(NUMBER_ODDS);
  repeats = new Int16Array(NUMBER_ODDS);
  top = new Int16Array(NUMBER_ODDS);
  length = new Int16Array(NUMBER_ODDS);
  split = new Int16Array(1);
  onLine = new Int16Array(2);
  onOther = new Int16Array(1);
  lastPaper = 0;

  /** The dictionary: entry n is pixels from starts[n] up to starts[n + 1]. */
  entries = FIRST_ENTRY;
  starts = new Int32Array((1 << SYMBOL_BITS) + 2);
  lifts = new Int8Array((1 << SYMBOL_BITS) + 1);
  pixels = new Int32Array(MAX_PIXELS + (MAX_BAND << 14));
}

export class ColumnDecoder {
  model = new Model();
  rc = new RangeDecoder(new Uint8Array(4));
  /** @type {Int32Array} */
  screen = new Int32Array(0);
  stride = 0;
  /** The block being decoded: its corner, and the colour that stands for the row above it. */
  left = 0;
  top = 0;
  paper = 0;

  /**
   * @param {import('./surface.js').Surface} surface
   * @param {import('./reader.js').Rect[]} blocks
   * @param {boolean} fresh
   * @param {Uint8Array} data
   */
  decode(surface, blocks, fresh, data) {
    if (fresh) this.model = new Model();
    this.rc = new RangeDecoder(data);
    this.screen = surface.pixels;
    this.stride = surface.width;
    for (const { x, y, w, h } of blocks) {
      const { palette, lastPaper } = this.model;
      this.paper = this.model.lastPaper = palette.decode(this.rc, lastPaper, lastPaper, lastPaper, lastPaper, true);
      this.left = x;
      this.top = y;
      this.region(x, x + w, y, y + h, 0);
    }
  }

  /**
   * @param {number} x0
   * @param {number} x1
   * @param {number} y0
   * @param {number} y1
   * @param {number} depth
   */
  region(x0, x1, y0, y1, depth) {
    const { rc } = this;
    for (let y = y0; y < y1; ) {
      const top = y + rc.number(this.model.gap);
      const bottom = top === y1 ? y1 : top + rc.number(this.model.height) + 1;
      expect(bottom <= y1, 'a band is outside its block');
      if (top < y1 && rc.bit(this.model.split, 0)) {
        const middle = x0 + rc.number(this.model.splitAt) + 1;
        expect(middle < x1 && depth < MAX_DEPTH, 'a band is split outside its block');
        this.repeatAbove(x0, x1, y, top);
        this.region(x0, middle, top, bottom, depth + 1);
        this.region(middle, x1, top, bottom, depth + 1);
      } else {
        expect(bottom - top <= MAX_BAND, 'a band is too tall');
        this.repeatAbove(x0, x1, y, bottom);
        if (top < y1) this.columns(x0, x1, top, bottom - top);
      }
      y = bottom;
    }
  }

  /**
   * Fills rows with the row above them.
   * @param {number} x0
   * @param {number} x1
   * @param {number} y0
   * @param {number} y1
   */
  repeatAbove(x0, x1, y0, y1) {
    const { screen, stride } = this;
    if (y0 === this.top && y0 < y1) {
      screen.fill(this.paper | OPAQUE, y0 * stride + x0, y0 * stride + x1);
      y0++;
    }
    const from = (y0 - 1) * stride;
    for (let y = y0; y < y1; y++) screen.copyWithin(y * stride + x0, from + x0, from + x1);
  }

  /**
   * Paints the columns of a band that is already filled with the row above it.
   * @param {number} x0
   * @param {number} x1
   * @param {number} y
   * @param {number} height
   */
  columns(x0, x1, y, height) {
    if (this.model.entries > MAX_ENTRIES || this.model.starts[this.model.entries] > MAX_PIXELS) this.model = new Model();
    const { rc, screen, stride, model } = this;
    const { predictor, starts, lifts, pixels } = model;
    const end = (y + height) * stride;
    for (let x = x0, line = 0, other = 0, placed = 0; x < x1; ) {
      const symbol = predictor.decode(rc, model.entries);
      if (symbol < FIRST_ENTRY) {
        x = this.run(symbol, x, x1, y, height);
        continue;
      }
      let top;
      if (predictor.wasNew & 1) {
        top = rc.number(model.top);
        const length = rc.number(model.length) + 1;
        expect(top + length <= height, 'a column is outside its band');
        this.spell(x, y + top, length);
        lifts[symbol] = top - line;
      } else {
        expect(symbol < model.entries, 'a column is unknown');
        if (!rc.bit(model.onLine, placed)) {
          const base = rc.bit(model.onOther, 0) ? other : rc.number(model.top) - MAX_BAND - lifts[symbol];
          other = line;
          line = base;
        }
        top = line + lifts[symbol];
        placed = 1;
        expect(top < height, 'a column is outside its band');
      }
      // An entry may overhang the band at either end. Its last pixel runs on to the bottom.
      const last = starts[symbol + 1] - 1;
      let at = (y + Math.max(top, 0)) * stride + x;
      for (let i = starts[symbol] + Math.max(-top, 0); i < last && at < end; i++, at += stride) screen[at] = pixels[i];
      const rest = pixels[last];
      if (at < end && screen[at] !== rest) for (; at < end; at += stride) screen[at] = rest;
      x++;
    }
  }

  /**
   * Paints a run of columns and returns the first after it.
   * @param {number} symbol
   * @param {number} x
   * @param {number} x1
   * @param {number} y
   * @param {number} height
   */
  run(symbol, x, x1, y, height) {
    const { rc, screen, stride, model } = this;
    if (symbol === REST_BLANK) return x1;
    let count = symbol;
    if (symbol > MAX_SHORT) count = symbol === LONG_BLANK ? rc.number(model.blanks) : rc.number(model.repeats) + MIN_REPEATS;
    expect(count > 0 && x + count <= x1, 'a run is outside its band');
    if (symbol === REPEAT_LEFT) {
      for (let at = y * stride + x; at < (y + height) * stride; at += stride) screen.fill(screen[at - 1], at, at + count);
    }
    return x + count;
  }

  /**
   * Reads the pixels of a column never seen before into a new entry.
   * @param {number} x
   * @param {number} y
   * @param {number} length
   */
  spell(x, y, length) {
    const { rc, screen, stride, model } = this;
    const { palette, pixels } = model;
    const inside = x > this.left;
    const start = model.starts[model.entries];
    let at = y * stride + x;
    const paper = screen[at] & RGB;
    let above = paper;
    let corner = paper;
    if (inside) corner = y === this.top ? this.paper : screen[at - stride - 1] & RGB;
    for (let i = 0; i < length; i++, at += stride) {
      const left = inside ? screen[at - 1] & RGB : above;
      above = palette.decode(rc, above, left, corner, paper, i === 0);
      pixels[start + i] = above | OPAQUE;
      corner = left;
    }
    model.starts[++model.entries] = start + length;
  }
}
