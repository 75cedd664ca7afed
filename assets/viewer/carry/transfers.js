// Runs the user's transfers, one at a time in each direction, and takes each up again after a break.
import { Kind } from '../records.js';
import { Download, sweep } from './download.js';
import { Fault, Line, readBlock } from './line.js';
import { Upload } from './upload.js';

const REPORT_MS = 200;

/** @typedef {{id: string, work: Upload | Download, line?: Line, cancelled?: boolean}} Job */

export class Transfers {
  #send;
  #report;
  /** @type {import('./parcels.js').Parcels | undefined} While files are permitted. */
  #parcels;
  /** @type {Map<string, Job>} */
  #jobs = new Map();
  #turns = { upload: Promise.resolve(), download: Promise.resolve() };
  /** @type {string[]} Cancelled while the host could not be told. */
  #untold = [];
  /** @type {(() => void)[]} */
  #sleepers = [];

  /**
   * @param {import('../records.js').Send} send
   * @param {(report: import('../records.js').Report) => void} report
   */
  constructor(send, report) {
    this.#send = send;
    this.#report = report;
  }

  /** @param {import('./parcels.js').Parcels | undefined} parcels */
  connect(parcels) {
    this.#parcels = parcels;
    for (const job of this.#jobs.values()) job.line?.cut();
    for (const id of this.#untold.splice(0)) this.#tellCancelled(id);
    this.#wake();
  }

  /** @param {import('../records.js').FileOrder} order */
  obey(order) {
    if (order.type === 'sweep') return void sweep().catch(() => {}); // Without storage there is nothing to sweep.
    if (order.type === 'cancel') return this.#cancel(order.id);
    const job = { id: order.id, work: order.type === 'upload' ? new Upload(order.name, order.entries) : new Download(order.offer) };
    this.#jobs.set(job.id, job);
    this.#turns[order.type] = this.#turns[order.type].then(() => this.#run(job));
  }

  /** @param {import('./line.js').Message} answer */
  onAnswer(answer) {
    this.#jobs.get(answer.id)?.line?.deliver(answer);
  }

  /** @param {Uint8Array<ArrayBuffer>} parcel */
  onBlock(parcel) {
    this.onAnswer(readBlock(parcel));
  }

  #wake() {
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  /** @param {string} id */
  #cancel(id) {
    const job = this.#jobs.get(id);
    if (!job) return;
    job.cancelled = true;
    job.line?.cut();
    this.#wake();
    this.#report({ type: 'transfer', id, state: 'cancelled' });
  }

  /** @param {string} id */
  #tellCancelled(id) {
    if (this.#parcels) this.#ask({ id, do: 'cancel' });
    else this.#untold.push(id);
  }

  /** @param {object} request */
  #ask(request) {
    this.#send(Uint8Array.of(Kind.fileRequest, ...new TextEncoder().encode(JSON.stringify(request))));
  }

  /** @param {Job} job */
  async #run(job) {
    const { id, work } = job;
    const progress = () => !job.cancelled && this.#report({ type: 'transfer', id, state: this.#parcels ? 'moving' : 'paused', moved: work.moved });
    const reporting = setInterval(progress, REPORT_MS);
    try {
      const file = await this.#persist(job);
      this.#report({ type: 'transfer', id, state: 'done', file });
    } catch (error) {
      this.#tellCancelled(id);
      const { name, message } = /** @type {Error} */ (error);
      const [state, detail] = error instanceof Fault ? [error.fault, error.detail] : [name === 'QuotaExceededError' ? 'quota' : 'unreadable', message];
      if (!job.cancelled) this.#report({ type: 'transfer', id, state, detail });
      await work.discard();
    } finally {
      clearInterval(reporting);
      this.#jobs.delete(id);
    }
  }

  /** @param {Job} job */
  async #persist(job) {
    while (!job.cancelled) {
      if (!this.#parcels) {
        await new Promise((resolve) => this.#sleepers.push(() => resolve(undefined)));
        continue;
      }
      const line = job.line = new Line(job.id, this.#parcels, (request) => this.#ask(request));
      try {
        return await job.work.run(line);
      } catch (error) {
        if (!line.isCut) throw error;
      } finally {
        line.cut();
      }
    }
    throw new Fault('cancelled');
  }
}
