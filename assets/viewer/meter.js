// Measures the connection, in the worker, while the user has the figures on show.
import { Kind } from './records.js';

/** Packets closer together than this are parts of one update, and reach the user's eye as one frame. */
const SAME_FRAME_MS = 6;

export class Meter {
  bytes = 0;
  #frames = 0;
  #lastFrame = 0;
  #since = 0;
  #roundTrip = 0;
  #pingNumber = 0;
  /** When each ping was sent, by its number. */
  #pings = new Float64Array(256);
  /** @type {number | undefined} */
  #timer;
  #send;
  #report;

  /**
   * @param {import('./records.js').Send} send
   * @param {(report: import('./records.js').Report) => void} report
   */
  constructor(send, report) {
    this.#send = send;
    this.#report = report;
  }

  /** @param {boolean} on */
  run(on) {
    clearInterval(this.#timer);
    if (!on) return;
    this.#begin();
    this.#timer = setInterval(() => {
      const seconds = (performance.now() - this.#since) / 1000;
      this.#report({ type: 'figures', fps: this.#frames / seconds, bitsPerSecond: (8 * this.bytes) / seconds, roundTrip: this.#roundTrip });
      this.#begin();
    }, 1000);
  }

  #begin() {
    this.bytes = this.#frames = 0;
    this.#pingNumber = (this.#pingNumber + 1) % 256;
    this.#pings[this.#pingNumber] = this.#since = performance.now();
    this.#send(Uint8Array.of(Kind.ping, this.#pingNumber));
  }

  countPacket() {
    const now = performance.now();
    if (now - this.#lastFrame < SAME_FRAME_MS) return;
    this.#lastFrame = now;
    this.#frames++;
  }

  /**
   * @param {number} pingNumber
   * @param {number} when
   */
  answered(pingNumber, when) {
    this.#roundTrip = when - this.#pings[pingNumber];
  }
}
