// The viewer's side of Noise_NKpsk0_25519_AESGCM_SHA256, on WebCrypto. app/secure/handshake.go is the host's.
import { join, mac } from './bytes.js';

/** @typedef {import('./bytes.js').Bytes} Bytes */

const PROTOCOL = 'Noise_NKpsk0_25519_AESGCM_SHA256'; // exactly 32 bytes, so it is its own first hash
const PROLOGUE = 'porthole 1';
const KEY_SIZE = 32;
const STAMP_SIZE = 16;
const EMPTY = new Uint8Array(0);

/** One direction's key and counter. Each call takes its nonce at once, so calls may overlap. */
export class Cipher {
  #key;
  #count = 0n;

  /** @param {CryptoKey} key */
  constructor(key) {
    this.#key = key;
  }

  /** @param {Bytes} key */
  static async from(key) {
    return new Cipher(await crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']));
  }

  /**
   * @param {BufferSource} plain Copied before this returns.
   * @param {Bytes} [context]
   */
  seal(plain, context = EMPTY) {
    return crypto.subtle.encrypt(this.#next(context), this.#key, plain);
  }

  /**
   * @param {BufferSource} sealed
   * @param {Bytes} [context]
   */
  open(sealed, context = EMPTY) {
    return crypto.subtle.decrypt(this.#next(context), this.#key, sealed);
  }

  /** @param {Bytes} additionalData */
  #next(additionalData) {
    const iv = new DataView(new ArrayBuffer(12));
    iv.setBigUint64(4, this.#count++);
    return { name: 'AES-GCM', iv, additionalData };
  }
}

/** Noise's SymmetricState. */
class Transcript {
  hash = join(PROTOCOL);
  #chain = join(PROTOCOL);

  /** @param {Uint8Array | string} data */
  async mixHash(data) {
    this.hash = new Uint8Array(await crypto.subtle.digest('SHA-256', join(this.hash, data)));
  }

  /**
   * @param {Bytes} material
   * @returns {Promise<Bytes>} The new key.
   */
  async mixKey(material) {
    const { first, second } = await this.derive(material);
    this.#chain = first;
    return second;
  }

  /**
   * With a pre-shared key, an ephemeral key goes into the chain as well as the hash.
   * @param {Bytes} key
   */
  async mixEphemeral(key) {
    await this.mixHash(key);
    await this.mixKey(key);
  }

  /**
   * Noise's HKDF, with two outputs.
   * @param {Bytes} material
   */
  async derive(material) {
    const key = await mac(this.#chain, material);
    const first = await mac(key, Uint8Array.of(1));
    return { first, second: await mac(key, first, Uint8Array.of(2)) };
  }
}

/**
 * Starts a handshake.
 * @param {{host: Bytes, secret: Bytes}} link
 * @returns {Promise<{hello: Bytes, finish: (reply: Bytes) => Promise<{toHost: Cipher, fromHost: Cipher}>}>}
 *   `finish` rejects unless the reply came from the link's host.
 */
export async function greet({ host, secret }) {
  const own = /** @type {CryptoKeyPair} */ (await crypto.subtle.generateKey('X25519', false, ['deriveBits']));
  const ephemeral = new Uint8Array(await crypto.subtle.exportKey('raw', own.publicKey));
  const transcript = new Transcript();

  /** @param {Bytes} peer */
  async function agree(peer) {
    const key = await crypto.subtle.importKey('raw', peer, 'X25519', false, []);
    const shared = await crypto.subtle.deriveBits({ name: 'X25519', public: key }, own.privateKey, 256);
    return Cipher.from(await transcript.mixKey(new Uint8Array(shared)));
  }

  await transcript.mixHash(PROLOGUE);
  await transcript.mixHash(host);
  // MixKeyAndHash. Its third output is a key that the next step replaces unused.
  await transcript.mixHash(await transcript.mixKey(await mac(secret, 'porthole psk')));
  await transcript.mixEphemeral(ephemeral);
  const tag = new Uint8Array(await (await agree(host)).seal(EMPTY, transcript.hash));
  await transcript.mixHash(tag);
  const stamp = await mac(secret, 'porthole hello', ephemeral, tag);

  return {
    hello: join(ephemeral, tag, stamp.subarray(0, STAMP_SIZE)),
    async finish(reply) {
      const peer = reply.slice(0, KEY_SIZE);
      await transcript.mixEphemeral(peer);
      await (await agree(peer)).open(reply.subarray(KEY_SIZE), transcript.hash);
      const { first, second } = await transcript.derive(EMPTY);
      return { toHost: await Cipher.from(first), fromHost: await Cipher.from(second) };
    },
  };
}
