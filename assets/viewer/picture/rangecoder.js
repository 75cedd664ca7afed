// The decoding half of pipeline/encode/text/rangecoder.go.

import { expect } from './reader.js';

/** The odds that one kind of number needs. */
export const NUMBER_ODDS = 16 + (1 << 15);

export class RangeDecoder {
  /** @param {Uint8Array} data */
  constructor(data) {
    expect(data.length >= 4 && data[0] < 64, 'text does not start as it should');
    this.data = data;
    this.at = 4;
    this.code = (data[0] << 24) | (data[1] << 16) | (data[2] << 8) | data[3];
    this.span = (1 << 30) - 1;
  }

  /**
   * @param {Int16Array} odds
   * @param {number} i
   * @returns {number} 0 or 1
   */
  bit(odds, i) {
    const p = odds[i];
    const bound = Math.imul(this.span >> 12, ((p + 32768) >> 4) | 1);
    let bit = 0;
    if (this.code < bound) {
      this.span = bound;
      odds[i] = p + ((32767 - p) >> 4);
    } else {
      this.code -= bound;
      this.span -= bound;
      odds[i] = p + ((-32768 - p) >> 4);
      bit = 1;
    }
    while (this.span < 1 << 22) {
      expect(this.at < this.data.length, 'text is cut off');
      this.code = (this.code << 8) | this.data[this.at++];
      this.span <<= 8;
    }
    return bit;
  }

  /**
   * @param {Int16Array} odds
   * @param {number} start where this tree's odds begin
   * @param {number} bits
   */
  tree(odds, start, bits) {
    let node = 1;
    for (let i = 0; i < bits; i++) node = (node << 1) | this.bit(odds, start + node);
    return node - (1 << bits);
  }

  /** @param {Int16Array} odds */
  number(odds) {
    const bits = this.tree(odds, 0, 4);
    expect(bits < 15, 'a number in text is too large');
    return (1 << bits) + this.tree(odds, 16 + (1 << bits), bits) - 1;
  }
}
