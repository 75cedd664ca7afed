// The decoding half of pipeline/encode/text/colours.go. Colours are 0x00BBGGRR.

const NEIGHBOUR_BITS = 16;
const GREEN_BITS = 12;
const SMOOTH_STEP = 8;
const SMOOTH = 16;

/**
 * Returns where the odds of a channel start, in one of its contexts.
 * @param {number} channel
 * @param {number} context
 */
const treeOf = (channel, context) => (channel * (SMOOTH + 1) + context) << 8;

export class Palette {
  byNeighbours = new Int32Array(1 << NEIGHBOUR_BITS);
  byGreen = new Int32Array(1 << GREEN_BITS);
  same = new Int16Array(4 * 8);
  knownTint = new Int16Array(4);
  wasKnown = 0;
  channels = new Int16Array(treeOf(3, 0));

  /**
   * @param {import('./rangecoder.js').RangeDecoder} rc
   * @param {number} above
   * @param {number} left
   * @param {number} corner
   * @param {number} paper
   * @param {boolean} first
   */
  decode(rc, above, left, corner, paper, first) {
    const { same } = this;
    const hash = Math.imul(above, 0x9e3779b1) + Math.imul(left, 0x85ebca6b) + Math.imul(corner, 0xc2b2ae35);
    const slot = hash >>> (32 - NEIGHBOUR_BITS);
    const guess = this.byNeighbours[slot];
    const shape = (left === corner ? 1 : 0) | (above === corner ? 2 : 0) | (first ? 4 : 0);
    let c;
    if (rc.bit(same, shape)) c = guess;
    else if (above !== guess && rc.bit(same, 8 + shape)) c = above;
    else if (left !== guess && left !== above && rc.bit(same, 16 + shape)) c = left;
    else if (paper !== guess && paper !== above && paper !== left && rc.bit(same, 24 + shape)) c = paper;
    else c = this.spelled(rc, above, left, paper);
    this.byNeighbours[slot] = c;
    return c;
  }

  /**
   * @param {import('./rangecoder.js').RangeDecoder} rc
   * @param {number} above
   * @param {number} left
   * @param {number} paper
   */
  spelled(rc, above, left, paper) {
    const { channels } = this;
    const up = (above >> 8) & 255;
    const beside = (left >> 8) & 255;
    const smooth = up - beside >= -SMOOTH_STEP && up - beside < SMOOTH_STEP && above !== paper && left !== paper;
    const green = smooth
      ? (up + rc.tree(channels, treeOf(0, SMOOTH), 8)) & 255
      : rc.tree(channels, treeOf(0, ((up >> 6) << 2) | (beside >> 6)), 8);
    const tint = (green + (Math.imul(paper, 0x9e3779b1) >>> 20)) & ((1 << GREEN_BITS) - 1);
    const known = rc.bit(this.knownTint, this.wasKnown);
    this.wasKnown = ((this.wasKnown << 1) | known) & 3;
    if (known) return this.byGreen[tint];
    let red, blue;
    if (smooth) {
      red = (above + green - up + rc.tree(channels, treeOf(1, SMOOTH), 8)) & 255;
      blue = ((above >> 16) + green - up + rc.tree(channels, treeOf(2, SMOOTH), 8)) & 255;
    } else {
      red = rc.tree(channels, treeOf(1, ((green >> 6) << 2) | (left >> 22)), 8);
      blue = rc.tree(channels, treeOf(2, ((green >> 6) << 2) | (red >> 6)), 8);
    }
    return (this.byGreen[tint] = (blue << 16) | (green << 8) | red);
  }
}
