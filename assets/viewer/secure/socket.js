// The viewer's way through a relay. app/relay/protocol.go is the other side.
import { ConnectError } from './errors.js';

/** @typedef {import('./bytes.js').Bytes} Bytes */

const SUBPROTOCOL = 'porthole.1';

// Longer than the relay waits for a host, so that its reason arrives first.
const TIMEOUT_MS = 15000;

/** @type {Record<number, [import('./errors.js').Reason, string] | undefined>} By close code. */
const REFUSALS = {
  4403: ['refused', 'The host does not know this link. It may have expired or been revoked.'],
  4404: ['offline', 'The host is not connected.'],
  4426: ['unreachable', 'The relay runs another version of Porthole.'],
  4429: ['busy', 'The relay is at a limit.'],
};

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
      reject(new ConnectError('unreachable', 'The relay does not answer.'));
    }, TIMEOUT_MS);
    socket.onopen = () => socket.send(hello);
    socket.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve({ socket, reply: new Uint8Array(data) });
    };
    socket.onclose = ({ code }) => {
      clearTimeout(timer);
      const [reason, message] = REFUSALS[code] ?? ['unreachable', 'The relay cannot be reached.'];
      reject(new ConnectError(reason, message));
    };
  });
}
