// Decodes JPEG atlases and VP8 frames with the browser's own codecs.

import { expect, pieces, TILE } from './reader.js';
import { blit } from './surface.js';

/** @typedef {import('./reader.js').Rect} Rect */
/** @typedef {import('./surface.js').Surface} Surface */

/**
 * The colours are VP8's usual ones, of a screen. Unless told so, Chromium takes them for a camera's and converts them.
 * @type {VideoDecoderConfig}
 */
const VIDEO = {
  codec: 'vp8',
  optimizeForLatency: true,
  hardwareAcceleration: 'prefer-software',
  colorSpace: { fullRange: false, matrix: 'smpte170m', primaries: 'bt709', transfer: 'iec61966-2-1' },
};

export async function canDecodeVideo() {
  return 'VideoDecoder' in globalThis && (await VideoDecoder.isConfigSupported(VIDEO)).supported === true;
}

export class LossyDecoder {
  #scratch = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d', { alpha: false, willReadFrequently: true })
  );

  /** @type {VideoDecoder | undefined} */
  #video;
  /** @type {{resolve(frame: VideoFrame): void, reject(error: Error): void} | undefined} */
  #awaited;

  /**
   * @param {ImageBitmap | VideoFrame} source is closed
   * @param {number} width
   * @param {number} height
   */
  #read(source, width, height) {
    const { canvas } = this.#scratch;
    if (canvas.width < width) canvas.width = width;
    if (canvas.height < height) canvas.height = height;
    this.#scratch.drawImage(source, 0, 0);
    source.close();
    return new Int32Array(this.#scratch.getImageData(0, 0, width, height).data.buffer);
  }

  /**
   * @param {Surface} surface
   * @param {Rect[]} rects
   * @param {number} columns
   * @param {Uint8Array<ArrayBuffer>} data
   */
  async atlas(surface, rects, columns, data) {
    const bitmap = await createImageBitmap(new Blob([data], { type: 'image/jpeg' }), { colorSpaceConversion: 'none' });
    const { width, height } = bitmap;
    const cells = pieces(rects);
    expect(width === columns * TILE && height === Math.ceil(cells.length / columns) * TILE, 'an atlas has the wrong size');
    const pixels = this.#read(bitmap, width, height);
    cells.forEach(({ x, y, w, h }, i) => {
      const start = (Math.floor(i / columns) * TILE + (y % TILE)) * width + (i % columns) * TILE + (x % TILE);
      blit(surface.pixels, y * surface.width + x, surface.width, pixels, start, width, w, h);
    });
  }

  /**
   * @param {Surface} surface
   * @param {Rect[]} rects
   * @param {number} left
   * @param {number} top
   * @param {boolean} key
   * @param {Uint8Array} data
   */
  async video(surface, rects, left, top, key, data) {
    // A frame that is not for showing would never come out of the decoder.
    expect(data[0] & 0x10, 'a video frame is hidden');
    if (key) {
      this.close();
      this.#video = new VideoDecoder({ output: (frame) => this.#awaited?.resolve(frame), error: (error) => this.#awaited?.reject(error) });
      this.#video.configure(VIDEO);
    }
    const decoder = this.#video;
    expect(decoder, 'video starts without a key frame');
    /** @type {VideoFrame} */
    const frame = await new Promise((resolve, reject) => {
      this.#awaited = { resolve, reject };
      decoder.decode(new EncodedVideoChunk({ type: key ? 'key' : 'delta', timestamp: 0, data }));
    });
    const { displayWidth: width, displayHeight: height } = frame;
    const pixels = this.#read(frame, width, height);
    for (const { x, y, w, h } of rects) {
      expect(x >= left && y >= top && x + w <= left + width && y + h <= top + height, 'a rectangle is outside the video');
      blit(surface.pixels, y * surface.width + x, surface.width, pixels, (y - top) * width + x - left, width, w, h);
    }
  }

  close() {
    if (this.#video?.state === 'configured') this.#video.close();
    this.#awaited?.reject(new Error('the video decoder was closed'));
    this.#video = undefined;
  }
}
