/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const LETTERS = 'abcdefghijklmnopqrstuvwxyz234567';

/**
 * @param {...(Uint8Array | string)} parts Strings are taken as UTF-8.
 * @returns {Bytes}
 */
export function join(...parts) {
  return Uint8Array.from(parts.flatMap((part) => [...(typeof part === 'string' ? new TextEncoder().encode(part) : part)]));
}

/**
 * HMAC-SHA-256 of the parts, joined.
 * @param {Bytes} key
 * @param {...(Uint8Array | string)} parts
 * @returns {Promise<Bytes>}
 */
export async function mac(key, ...parts) {
  const imported = await crypto.subtle.importKey('raw', key, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  return new Uint8Array(await crypto.subtle.sign('HMAC', imported, join(...parts)));
}

/**
 * @param {Uint8Array} bytes A multiple of five of them.
 * @returns {string} Base32 in lower case.
 */
export function toLetters(bytes) {
  return regroup([...bytes], 8, 5).map((value) => LETTERS[value]).join('');
}

/**
 * @param {string} text A multiple of eight characters.
 * @returns {Bytes | null} Null if one is outside the alphabet.
 */
export function fromLetters(text) {
  const values = [...text].map((letter) => LETTERS.indexOf(letter));
  return values.includes(-1) ? null : Uint8Array.from(regroup(values, 5, 8));
}

/**
 * Cuts the same bits into groups of another width.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function regroup(values, from, to) {
  const bits = values.map((value) => value.toString(2).padStart(from, '0')).join('');
  return Array.from({ length: bits.length / to }, (_, i) => parseInt(bits.slice(i * to, (i + 1) * to), 2));
}
