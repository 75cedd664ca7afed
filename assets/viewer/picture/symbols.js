// The decoding half of pipeline/encode/text/symbols.go.

export const SYMBOL_BITS = 18;
const SYMBOL_MASK = (1 << SYMBOL_BITS) - 1;
const GUESS_BITS = 18;
const CHECK_SHIFT = SYMBOL_BITS + 2;
const ORDERS = 3;

export class Predictor {
  guesses = new Int32Array(1 << GUESS_BITS);
  /** The rolling hashes, long and short, kept where they are never boxed. */
  history = new Int32Array(2);
  slots = new Int32Array(ORDERS);
  checks = new Int32Array(ORDERS);
  guess = new Int32Array(ORDERS);
  trust = new Int32Array(ORDERS);
  /** A bit for each recent symbol: the lowest says whether the last one made a new entry. */
  wasNew = 0;

  hit = new Int16Array(ORDERS * 4 * 4 * 2);
  isNew = new Int16Array(8);
  symbols = new Int16Array(1 << SYMBOL_BITS);

  /**
   * @param {import('./rangecoder.js').RangeDecoder} rc
   * @param {number} fresh the symbol that a new entry would get
   */
  decode(rc, fresh) {
    const { guesses, slots, checks, guess, trust, history } = this;
    for (let i = 0; i < ORDERS; i++) {
      const g = guesses[slots[i]];
      const known = (g >> CHECK_SHIFT) << CHECK_SHIFT === checks[i];
      guess[i] = known ? g & SYMBOL_MASK : 0;
      trust[i] = known ? (g >> SYMBOL_BITS) & 3 : 0;
    }
    const agreement = (guess[0] === guess[1] ? 2 : 0) | (guess[1] === guess[2] ? 1 : 0);
    let symbol = 0;
    let missed = 0;
    let isNew = 0;
    for (let i = 0; i < ORDERS && symbol === 0; i++) {
      const g = guess[i];
      if (g !== 0 && (i === 0 || g !== guess[0]) && (i < 2 || g !== guess[1])) {
        if (rc.bit(this.hit, ((i * 4 + trust[i]) * 4 + agreement) * 2 + missed)) symbol = g;
        missed = 1;
      }
    }
    if (symbol === 0) {
      isNew = rc.bit(this.isNew, (this.wasNew << 1) | missed);
      symbol = isNew ? fresh : rc.tree(this.symbols, 0, SYMBOL_BITS);
    }
    this.wasNew = ((this.wasNew << 1) | isNew) & 3;

    let mixed = Math.imul(symbol, 0x9e3779b1);
    mixed ^= mixed >>> 16;
    history[0] = (history[0] << 2) + mixed;
    history[1] = (history[1] << 11) + mixed;
    for (let i = 0; i < ORDERS; i++) {
      if (guess[i] === symbol) guesses[slots[i]] = checks[i] | (Math.min(trust[i] + 1, 3) << SYMBOL_BITS) | symbol;
      else if (trust[i] > 0) guesses[slots[i]] -= 1 << SYMBOL_BITS;
      else guesses[slots[i]] = checks[i] | symbol;
      const h = Math.imul(((i < 2 ? history[i] : mixed) + i) | 0, 0x85ebca6b);
      slots[i] = h >>> (32 - GUESS_BITS);
      checks[i] = (h ^ (h >>> 9)) << CHECK_SHIFT;
    }
    return symbol;
  }
}
