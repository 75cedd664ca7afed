// The agent's API. app/agent/status.go and actions.go define these shapes.

/**
 * @typedef {{id: number, name: string, role: string, origin: string, waiting: boolean, control: boolean, mayControl: boolean}} Viewer
 * @typedef {{id: string, name: string, url?: string, summary: string, unattended: boolean, used: boolean, renews: boolean}} Link
 * @typedef {{connected: boolean, reach: string, relay?: string, retryIn: number, text: string, fault?: string, certificate?: string}} Connection
 * @typedef {{sent: number, dropped: number, frames: number, bytes: number, queued: number, roundTripMs: number, lastError?: string}} Counters
 * @typedef {{id: number, title: string, progress: string, state: string, bytes: number, bytesMoved: number}} Transfer
 * @typedef {{folder: string, offers: {id: number, name: string, sizeText: string}[], transfers: Transfer[]}} Files
 * @typedef {Counters & {
 *   phase: string, headline: string, detail: string, injection: boolean, injectionText: string,
 *   stopped: boolean, sharing: boolean, control: boolean, network: boolean, connection: Connection,
 *   viewers: Viewer[], away: Viewer[], links: Link[], events: {time: string, text: string}[], problems: string[], files: Files,
 * }} Status
 * @typedef {{name: string, [field: string]: unknown}} Action
 */

let token = '';

/**
 * @param {string} name
 * @param {unknown} [question] makes it a POST
 */
async function call(name, question) {
  const post = question === undefined ? {} : { method: 'POST', body: question instanceof File ? question : JSON.stringify(question) };
  const response = await fetch(`api/${name}`, { ...post, headers: { Authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Trades the ticket in the address for the token, and says whether the page may go on. */
export async function signIn() {
  const ticket = location.hash.slice(1);
  history.replaceState(null, '', location.pathname);
  try {
    token = await (await call('enter', ticket)).json();
    localStorage.setItem('token', token);
  } catch {
    token ||= localStorage.getItem('token') ?? ''; // A reload: the ticket is spent.
  }
  return call('status').then(() => true, () => false);
}

/**
 * @param {(status: Status) => void} onStatus
 * @returns {Promise<unknown>} settles when the agent has gone
 */
export function watch(onStatus) {
  const socket = new WebSocket(`ws://${location.host}/api/watch`, token);
  socket.onmessage = (message) => onStatus(JSON.parse(message.data));
  return new Promise((resolve) => { socket.onclose = resolve; });
}

/**
 * @param {Action} action
 * @returns {Promise<{created?: Link}>} rejects with a sentence for the owner
 */
export async function act(action) {
  return (await call('do', action)).json();
}

/** @returns {Promise<{name: string, title: string, verdict: string, text: string, mend?: string}[]>} */
export async function examine() {
  return (await call('doctor')).json();
}

/** @param {File} file */
export const offer = (file) => call(`offer?name=${encodeURIComponent(file.name)}`, file);

/** @param {Link} link */
export async function qrCode(link) {
  return (await call(`qr?link=${encodeURIComponent(link.id)}`)).blob();
}
