import { find, findInput, perform, setAttribute, setText } from './dom.js';
import { say } from './messages.js';
import { audience } from './viewers.js';

const SWITCHES = /** @type {const} */ (['sharing', 'control', 'network']);
const relay = findInput('#relay');

for (const name of SWITCHES) {
  const box = findInput(`#${name}`);
  box.onclick = (event) => {
    event.preventDefault(); // A switch moves when the agent says that it has.
    void perform({ name, on: box.checked });
  };
}

find('#relay-form').onsubmit = async (event) => {
  event.preventDefault();
  if (await perform({ name: 'relay', relay: relay.value }, find('#relay-error'))) relay.value = '';
};
find('#relay-remove').onclick = () => perform({ name: 'relay' }, find('#relay-error'));

/** @param {import('./api.js').Status} status */
export function drawSwitches(status) {
  for (const name of SWITCHES) findInput(`#${name}`).checked = status[name];
  const address = status.connection.relay ?? '';
  findInput('#network').disabled = address !== '';
  setText(find('#network-hint'), say(address ? 'page.network.unused' : 'page.network.hint'));
  setText(find('#relay-hint'), say(address ? 'page.relay.current' : 'page.relay.hint', { relay: address }));
  find('#relay-remove').hidden = address === '';
  setAttribute(relay, 'type', audience(status).length > 0 ? 'password' : 'text');
}
