// Sizes and places the picture, and turns the page's coordinates into the picture's.
import { element } from './page.js';

/** @typedef {{x: number, y: number}} Point */

/** The scale of each way to size the picture, from the scale at which it would just fit. */
export const SIZINGS = {
  shrink: (/** @type {number} */ fit) => Math.min(fit, 1),
  fill: (/** @type {number} */ fit) => fit,
  actual: () => 1,
};

/** The most that pinching enlarges, in CSS pixels for each of the host's. */
const MAX_ZOOM = 4;
/** The room kept below the line that is being typed, in CSS pixels. */
const CARET_MARGIN = 48;

/** @type {(n: number, least: number, most: number) => number} */
const clamp = (n, least, most) => Math.max(least, Math.min(most, n));

/** Fires 'layout' when the picture has moved or changed its scale. */
export class Screen extends EventTarget {
  canvas = /** @type {HTMLCanvasElement} */ (element('screen'));
  stage = element('stage');
  #room = /** @type {Element} */ (this.stage.parentElement);
  /** Device pixels for each of the host's. At 1 the picture is exact, whatever the device's density. */
  scale = 1;
  /** @type {keyof typeof SIZINGS} */
  sizing = 'shrink';
  width = 0;
  height = 0;
  /** @type {Point | undefined} Where in the picture typing probably goes. */
  caret;
  #roomHeight = 0;
  /** The scale that the user pinched to, or 0. */
  #zoom = 0;
  #fit = 1;

  constructor() {
    super();
    new ResizeObserver(() => this.#onRoom()).observe(this.#room);
    this.#followDensity();
  }

  /** A phone's keyboard takes the lower part of the room, and must not take the caret with it. */
  #onRoom() {
    const before = this.#roomHeight;
    this.#layOut();
    const room = this.#roomHeight = this.#room.clientHeight;
    if (!this.caret || room >= before) return;
    const y = this.canvas.offsetTop + (this.caret.y * this.scale) / devicePixelRatio - this.stage.scrollTop;
    if (y <= before) this.pan({ x: 0, y: Math.max(0, y - Math.max(room - CARET_MARGIN, room / 2)) });
  }

  /** The density changes with the browser's zoom and from monitor to monitor, and has no event of its own. */
  #followDensity() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', () => this.#followDensity(), { once: true });
    this.#layOut();
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    if (width !== this.width || height !== this.height) this.#zoom = 0;
    this.width = width;
    this.height = height;
    this.canvas.hidden = false;
    this.#layOut();
  }

  /** @param {keyof typeof SIZINGS} sizing */
  setSizing(sizing) {
    this.sizing = sizing;
    this.#zoom = 0;
    this.#layOut();
  }

  /** Works in whole device pixels: a picture that is off by a fraction of one is blurred all over. */
  #layOut() {
    if (!this.width) return;
    const density = devicePixelRatio;
    const room = this.#room.getBoundingClientRect();
    const roomWidth = Math.round(room.width * density);
    const roomHeight = Math.round(room.height * density);
    this.#fit = Math.min(roomWidth / this.width, roomHeight / this.height);
    this.scale = this.#zoom || SIZINGS[this.sizing](this.#fit);
    const width = Math.round(this.width * this.scale);
    const height = Math.round(this.height * this.scale);
    const css = (/** @type {number} */ devicePixels) => `${devicePixels / density}px`;
    Object.assign(this.canvas.style, {
      width: css(width),
      height: css(height),
      left: css(Math.max(0, (roomWidth - width) >> 1)),
      top: css(Math.max(0, (roomHeight - height) >> 1)),
      imageRendering: Number.isInteger(this.scale) ? 'pixelated' : 'auto',
    });
    this.stage.style.overflow = width > roomWidth || height > roomHeight ? 'auto' : 'hidden';
    this.dispatchEvent(new Event('layout'));
  }

  /**
   * @param {Point} at In the page's coordinates.
   * @returns {Point} The picture's pixel under the middle of that device pixel, or else the nearest.
   */
  toPicture(at) {
    const box = this.canvas.getBoundingClientRect();
    const half = 0.5 / devicePixelRatio;
    /** @type {(offset: number, shown: number, pixels: number) => number} */
    const along = (offset, shown, pixels) => {
      // A shrunken picture skips pixels, but panels and hot corners need the very first and last.
      if (offset < half) return 0;
      if (offset > shown - 3 * half) return pixels - 1;
      return Math.floor(((offset + half) / shown) * pixels);
    };
    return { x: along(at.x - box.left, box.width, this.width), y: along(at.y - box.top, box.height, this.height) };
  }

  /**
   * Zooms, keeping what is under a point of the page there.
   * @param {number} factor
   * @param {Point} at
   */
  zoom(factor, at) {
    const before = this.canvas.getBoundingClientRect();
    const least = Math.min(this.#fit, 1);
    const scale = clamp(this.scale * factor, least, MAX_ZOOM * devicePixelRatio);
    this.#zoom = scale === SIZINGS[this.sizing](this.#fit) ? 0 : scale;
    this.#layOut();
    const after = this.canvas.getBoundingClientRect();
    const grown = after.width / before.width;
    this.pan({ x: after.left + (at.x - before.left) * grown - at.x, y: after.top + (at.y - before.top) * grown - at.y });
  }

  /**
   * Moves the view over a picture that is larger than it.
   * @param {Point} by
   * @returns {Point} What was left over at the picture's edge.
   */
  pan(by) {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = this.stage;
    const x = clamp(by.x, -scrollLeft, scrollWidth - clientWidth - scrollLeft);
    const y = clamp(by.y, -scrollTop, scrollHeight - clientHeight - scrollTop);
    this.stage.scrollBy(x, y);
    return { x: by.x - x, y: by.y - y };
  }
}
