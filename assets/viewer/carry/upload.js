// Sends files and folders to the host as a row of blocks, from wherever the host says that it has got to.
import { BACKLOG, checksum } from './line.js';

/** @typedef {import('../records.js').Entry} Entry */

/** A break loses the block under way, so blocks are small on a slow link. Each costs a call to the browser, so large on a fast one. */
const MIN_BLOCK = 64 << 10;
const MAX_BLOCK = 1 << 20;
/** How far reading runs ahead of the host's answers, in blocks of full size. It is what bounds memory. */
const AHEAD = 8;

const sizeOf = (/** @type {Entry[]} */ entries) => entries.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

export class Upload {
  moved = 0;
  #name;
  #entries;
  #arrived = 0;

  /**
   * @param {string} name
   * @param {Entry[]} entries
   */
  constructor(name, entries) {
    this.#name = name;
    this.#entries = entries;
  }

  /** @param {import('./line.js').Line} line */
  async run(line) {
    const entries = this.#entries;
    line.ask({ do: 'send', name: this.#name, files: entries.length, bytes: sizeOf(entries), file: this.#arrived });
    let start;
    do start = await line.next(); while (!start.begun);
    let { file, offset } = start;
    this.#arrived = file;
    let read = this.moved = sizeOf(entries.slice(0, file)) + offset;

    /** @type {{size: number, sent: Promise<void>}[]} */
    const flight = [];
    let sent = Promise.resolve();
    while (this.#arrived < entries.length) {
      const block = Math.max(MIN_BLOCK, Math.min(MAX_BLOCK, 2 * Math.round(line.window)));
      while (file < entries.length && flight.length < BACKLOG && read - this.moved < AHEAD * block) {
        const whole = entries[file].file?.size ?? 0;
        const size = Math.min(block, whole - offset);
        // Blocks are read side by side, which is what makes small files quick, and sent in order.
        sent = Promise.all([this.#read(file, offset, size), sent]).then(([{ header, data }]) => line.put(header, data));
        sent.catch(() => {}); // It is awaited below, unless an earlier one has failed.
        flight.push({ size, sent });
        read += size;
        [file, offset] = offset + size < whole ? [file, offset + size] : [file + 1, 0];
      }
      const [oldest] = flight.splice(0, 1);
      await oldest.sent;
      this.#arrived = (await line.next()).file;
      this.moved += oldest.size;
    }
    return undefined;
  }

  /**
   * The browser refuses to read a file that has changed since it was chosen.
   * @param {number} index
   * @param {number} offset
   * @param {number} size
   */
  async #read(index, offset, size) {
    const { path, file } = this.#entries[index];
    const data = new Uint8Array(file && size ? await file.slice(offset, offset + size).arrayBuffer() : new ArrayBuffer(0));
    const header = { file: index, path, folder: !file, size: file?.size, modified: file?.lastModified, offset, sha256: await checksum(data) };
    return { header, data };
  }

  async discard() {
    this.#entries = [];
  }
}
