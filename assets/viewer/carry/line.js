// One transfer's talk with the host, for as long as one connection lasts. app/transfer/messages.go is the other side.
import { Lane } from './parcels.js';

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/**
 * An answer, or a block of a file.
 * @typedef {{id: string, file: number, offset: number, begun?: boolean, fault?: string, detail?: string, sha256?: string, data?: Bytes}} Message
 */

/** How many blocks or requests the host takes unanswered. */
export const BACKLOG = 32;

/** Why a transfer cannot go on, as the name of a message. */
export class Fault extends Error {
  /**
   * @param {string} fault
   * @param {string} [detail]
   */
  constructor(fault, detail) {
    super(fault);
    this.fault = fault;
    this.detail = detail;
  }
}

/** @param {Bytes} data */
export async function checksum(data) {
  return Array.from(new Uint8Array(await crypto.subtle.digest('SHA-256', data)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * @param {Bytes} parcel
 * @returns {Message}
 */
export function readBlock(parcel) {
  const end = 2 + (parcel[0] << 8 | parcel[1]);
  return { ...JSON.parse(new TextDecoder().decode(parcel.subarray(2, end))), data: parcel.subarray(end) };
}

export class Line {
  isCut = false;
  #id;
  #parcels;
  #ask;
  /** @type {Message[]} */
  #inbox = [];
  #unsent = 0;
  #wake = () => {};

  /**
   * @param {string} id
   * @param {import('./parcels.js').Parcels} parcels
   * @param {(request: object) => void} ask
   */
  constructor(id, parcels, ask) {
    this.#id = id;
    this.#parcels = parcels;
    this.#ask = ask;
  }

  /** About what the link carries in a round trip. */
  get window() {
    return this.#parcels.window.size;
  }

  /** @param {object} request */
  ask(request) {
    if (!this.isCut) this.#ask({ id: this.#id, ...request });
  }

  /**
   * @param {object} header
   * @param {Bytes} data
   */
  put(header, data) {
    const text = new TextEncoder().encode(JSON.stringify({ id: this.#id, ...header }));
    if (this.isCut) return;
    // A host that answers for blocks before they are sent would have the whole file read into memory.
    if (++this.#unsent > BACKLOG) throw new Fault('damaged');
    this.#parcels.send(Lane.files, [Uint8Array.of(text.length >> 8, text.length), text, data], () => this.#unsent--);
  }

  /** @param {Message} message */
  deliver(message) {
    this.#inbox.push(message);
    this.#wake();
  }

  cut() {
    this.isCut = true;
    this.#wake();
  }

  get hasNews() {
    return this.isCut || this.#inbox.length > 0;
  }

  /** Throws the host's fault, and throws once the line is cut. */
  async next() {
    while (!this.hasNews) await new Promise((resolve) => (this.#wake = () => resolve(undefined)));
    const message = this.isCut ? undefined : this.#inbox.shift();
    if (!message || message.fault) throw new Fault(message?.fault ?? 'cut', message?.detail);
    return message;
  }
}
