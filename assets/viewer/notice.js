// Says in plain words how things stand: in the toolbar, and over the picture when there is none to see.
import { element, hasWords, words } from './page.js';

/**
 * @param {'connecting' | 'waiting' | 'connected' | 'reconnecting' | 'ended'} state
 * @param {string} reason Names the words of the notice; none hides it.
 * @param {string} [detail]
 */
export function showNotice(state, reason, detail = '') {
  Object.assign(document.body.dataset, { state, reason });
  element('notice').hidden = !reason;
  element('retry').hidden = state !== 'ended' || ['bad-link', 'insecure', 'broken'].includes(reason);
  element('leave').toggleAttribute('disabled', state !== 'connected' && state !== 'waiting');
  if (state !== 'connected') showInput('disconnected');
  if (!reason) return;
  const known = hasWords(`${reason}.title`) ? reason : 'ended';
  say('notice-title', words(`${known}.title`));
  say('notice-text', words(`${known}.text`));
  say('notice-detail', state === 'reconnecting' ? words('retrying') : detail);
}

/**
 * @param {string} mode
 * @param {string} [fault]
 */
export function showInput(mode, fault) {
  document.body.dataset.input = mode === 'disconnected' ? 'view-only' : mode;
  const text = words(hasWords(`input.${mode}`) ? `input.${mode}` : 'input.view-only') + (fault ? `: ${fault}` : '');
  say('indicator', text);
  element('indicator').title = text;
  for (const id of ['keys', 'keyboard']) element(id).toggleAttribute('disabled', mode === 'disconnected' || mode === 'view-only');
}

/** @param {string} host */
export function showHost(host) {
  say('host', host);
  document.title = words('title', { host });
}

/**
 * A screen reader announces every write, even of the same words.
 * @param {string} id
 * @param {string} text
 */
function say(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}
