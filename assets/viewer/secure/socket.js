// The viewer's way through a relay. app/relay/protocol.go is the other side.
import { ConnectError } from './errors.js';

/** @typedef {import('./bytes.js').Bytes} Bytes */

const SUBPROTOCOL = 'porthole.1';

// Longer than the relay waits for a host, so that its reason arrives first.
const TIMEOUT_MS = 15000;

/** @type {Record<number, import('./errors.js').Reason | undefined>} By close code. */
const REFUSALS = { 4403: 'refused', 4404: 'offline', 4429: 'busy' };

/**
 * Sends the hello to the link's host, and waits for the reply.
 * @param {import('./link.js').Link} link
 * @param {Bytes} hello
 * @returns {Promise<{socket: WebSocket, reply: Bytes}>} The host says no more until it hears again.
 */
export function knock(link, hello) {
  const address = new URL(`view?host=${link.hostId}`, link.base);
  address.protocol = address.protocol.replace('http', 'ws');
  const socket = new WebSocket(address, SUBPROTOCOL);
  socket.binaryType = 'arraybuffer';

  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      socket.close();
      reject(new ConnectError('unreachable'));
    }, TIMEOUT_MS);
    socket.onopen = () => socket.send(hello);
    socket.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve({ socket, reply: new Uint8Array(data) });
    };
    socket.onclose = ({ code }) => {
      clearTimeout(timer);
      reject(new ConnectError(REFUSALS[code] ?? 'unreachable'));
    };
  });
}
