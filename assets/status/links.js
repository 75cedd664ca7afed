import { qrCode } from './api.js';
import { find, findInput, perform, setAttribute, setRows, setText, toast } from './dom.js';
import { say } from './messages.js';
import { audience } from './viewers.js';

/** @type {import('./api.js').Status} */
let latest;
let chosenId = '';
/** @type {{id: string, to: number[]} | undefined} The link that the owner has uncovered, and the viewers who were there. */
let revealed;
let picturedUrl = '';

const chosen = () => latest.links.find((link) => link.id === chosenId) ?? latest.links[0];

/** @param {string} id */
function choose(id) {
  chosenId = id;
  drawLinks(latest);
  find('#copy').focus();
}

find('#copy').onclick = () => navigator.clipboard.writeText(chosen().url ?? '').then(
  () => toast(say('notice.copied')),
  () => {
    findInput('#link').select();
    toast(say('page.copy.failed'));
  },
);
find('#link').onfocus = () => findInput('#link').select();
find('#widen').onclick = () => perform({ name: 'network', on: true });
find('#reveal').onclick = () => {
  revealed = { id: chosen().id, to: audience(latest).map(({ id }) => id) };
  choose(revealed.id);
};

const form = /** @type {HTMLFormElement} */ (find('#link-form'));
function followControl() {
  for (const name of ['clipboard', 'files']) findInput(`#link-form [name=${name}]`).disabled = !findInput('#link-form [name=control]').checked;
}
form.onchange = followControl;
form.onsubmit = async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  const terms = {
    name: fields.get('title'),
    control: fields.has('control'),
    clipboard: fields.has('clipboard'),
    files: fields.has('files'),
    sound: fields.has('sound'),
    unattended: fields.has('unattended'),
    singleUse: fields.has('singleUse'),
  };
  const outcome = await perform({ name: 'create', terms, seconds: Number(fields.get('seconds')) }, find('#link-error'));
  if (!outcome?.created) return;
  form.reset();
  followControl();
  find('#new-link').removeAttribute('open');
  choose(outcome.created.id);
};

/** @param {import('./api.js').Link} link */
async function drawQrCode(link) {
  if (!link.url || link.url === picturedUrl) return;
  picturedUrl = link.url;
  const image = /** @type {HTMLImageElement} */ (find('#qr'));
  URL.revokeObjectURL(image.src);
  image.removeAttribute('src'); // The last link's code must not pass for this one's.
  const picture = await qrCode(link).catch(() => null); // The link was revoked meanwhile.
  if (picture && link.url === picturedUrl) image.src = URL.createObjectURL(picture);
}

/** @param {import('./api.js').Status} status */
function drawChosen(status) {
  const { connection } = status;
  const link = chosen();
  // A link may grant more than a viewer's own does. One who needs no approval has a frame before this page hears of them.
  const seen = audience(status).length > 0 || status.links.some((other) => other.unattended && !other.used && other !== link);
  if (!seen || audience(status).some(({ id }) => !revealed?.to.includes(id))) revealed = undefined;
  const covered = seen && revealed?.id !== link.id;
  find('#qr').hidden = covered;
  find('#cover').hidden = !covered;
  const text = covered ? `${link.url?.split('#')[0] ?? ''}#••••••••` : link.url ?? '';
  if (findInput('#link').value !== text) findInput('#link').value = text;
  void drawQrCode(link);

  setText(find('#link-name'), link.name);
  setText(find('#link-summary'), link.summary);
  setText(find('#reach'), say(`page.reach.${connection.reach}`));
  setAttribute(find('#try'), 'href', link.url ?? '');
  find('#try').hidden = covered || connection.reach !== 'computer';
  find('#widen').hidden = connection.reach !== 'computer';
  find('#certificate').hidden = !connection.certificate;
  setText(find('#fingerprint'), connection.certificate ?? '');
}

/** @param {import('./api.js').Status} status */
export function drawLinks(status) {
  latest = status;
  drawChosen(status);
  setRows(find('#links'), '#link-row', status.links, (link) => link.id, (row, link) => {
    setText(find('b', row), link.name);
    setText(find('small', row), link.summary);
    const [show, revoke] = row.querySelectorAll('button');
    show.hidden = link.used || link === chosen();
    show.onclick = () => choose(link.id);
    setText(revoke, say(link.renews ? 'page.link.replace' : 'page.link.revoke'));
    revoke.onclick = async () => {
      if (await perform({ name: 'revoke', link: link.id })) toast(say('event.link.revoked', { link: link.name }));
    };
  });
}
