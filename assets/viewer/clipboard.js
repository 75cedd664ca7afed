// Plain copy and paste. The page reads the user's clipboard only as they paste, and writes it only as the host copies.
import { modifiersOf, ordinaryKey } from './keymap.js';
import { element, words } from './page.js';
import { MAX_CLIPBOARD } from './records.js';
import { toast } from './notice.js';

/** A paste event follows its key at once, or never. */
const PASTE_MS = 150;
/** How long a copy on the host may take to arrive, during which the user's own clipboard is out of date. */
const COPY_MS = 2000;

export class SharedClipboard {
  #tell;
  #system;
  #keyboard;
  #permitted = false;
  /** The timer that runs while a paste event is awaited, or 0. */
  #awaiting = 0;
  /** Until when the host's clipboard is known to be newer than the user's. */
  #hostIsNewer = 0;
  /** @type {string | Blob | undefined} A copy that the browser would not take without a key or click. */
  #unwritten;

  /**
   * @param {import('./keyboard.js').Keyboard} keyboard
   * @param {(order: import('./records.js').Order) => void} tell
   * @param {string} system
   */
  constructor(keyboard, tell, system) {
    this.#tell = tell;
    this.#system = system;
    this.#keyboard = keyboard;
    keyboard.wantsDefault = (event) => this.#onKey(event);
    addEventListener('paste', (event) => this.#onPaste(event));
    const mayHaveCopied = () => ([this.#hostIsNewer, this.#unwritten] = [0, undefined]);
    addEventListener('blur', mayHaveCopied);
    navigator.clipboard?.addEventListener('clipboardchange', mayHaveCopied);
    for (const type of ['keyup', 'pointerup']) addEventListener(type, () => this.#unwritten && this.#write(this.#unwritten));
    const refused = () => toast(words('clipboard.refused'));
    element('paste').onclick = () => this.#pasteByButton({ code: 'KeyV', char: 'v' }, 'Control').catch(refused);
    element('paste-terminal').onclick = () => this.#pasteByButton({ code: 'Insert' }, 'Shift').catch(refused);
  }

  /** @param {boolean} permitted */
  permit(permitted) {
    this.#permitted = permitted;
    element('paste').hidden = element('paste-terminal').hidden = !permitted;
  }

  /**
   * @param {KeyboardEvent} event About to be sent to the host.
   * @returns {boolean} Whether the browser should go on to paste.
   */
  #onKey(event) {
    const held = modifiersOf(event, this.#system);
    const key = ordinaryKey(event, held);
    const name = key?.char?.toLowerCase() ?? key?.code ?? '';
    if (!this.#permitted || held.Alt || held.Meta) return false;
    if (held.Control && ['c', 'x', 'Insert'].includes(name)) this.#hostIsNewer = Math.max(this.#hostIsNewer, performance.now() + COPY_MS);
    const pastes = held.Control ? name === 'v' : held.Shift && name === 'Insert';
    if (!pastes || this.#awaiting || performance.now() < this.#hostIsNewer) return false;
    this.#tell({ type: 'expect-paste' });
    this.#awaiting = setTimeout(() => this.#paste(undefined), PASTE_MS);
    return true;
  }

  /** @param {ClipboardEvent} event */
  #onPaste(event) {
    if (!this.#awaiting) return;
    event.preventDefault();
    const data = event.clipboardData;
    this.#paste(data?.getData('text/plain') || [...data?.files ?? []].find(({ type }) => type === 'image/png'));
  }

  /** @param {string | Blob | undefined} content */
  #paste(content, terminal = false) {
    clearTimeout(this.#awaiting);
    this.#awaiting = 0;
    const tooLarge = content !== undefined && new Blob([content]).size > MAX_CLIPBOARD;
    if (tooLarge) toast(words('clipboard.large'));
    this.#tell({ type: 'paste', content: tooLarge ? undefined : content, refused: tooLarge, terminal });
  }

  /**
   * For phones, which have no keys to paste with.
   * @param {import('./records.js').Key} key With the modifier, what pastes on the host.
   * @param {string} modifier
   */
  async #pasteByButton(key, modifier) {
    const [item] = await navigator.clipboard.read();
    const type = ['text/plain', 'image/png'].find((wanted) => item?.types.includes(wanted));
    const blob = type ? await item.getType(type) : undefined;
    const content = type === 'text/plain' ? await blob?.text() : blob;
    if (this.#awaiting) this.#paste(undefined); // one paste is expected at a time
    this.#tell({ type: 'expect-paste' });
    this.#keyboard.tap(key, [modifier]);
    this.#paste(content, key.code === 'Insert');
  }

  /** @param {{content?: string | Blob, tooLarge: boolean}} copy */
  async onCopy({ content, tooLarge }) {
    const focused = document.hasFocus();
    [this.#hostIsNewer, this.#unwritten] = [focused ? Infinity : 0, undefined];
    if (tooLarge) toast(words('clipboard.large'));
    if (!content || await this.#write(content)) return;
    // While the user is elsewhere they may copy something of their own, so then only the button writes.
    if (focused) this.#unwritten = content;
    toast(words('clipboard.waiting'), { label: words('clipboard.take'), act: () => this.#write(content) });
  }

  /** @param {string | Blob} content */
  async #write(content) {
    const retried = this.#unwritten;
    this.#unwritten = undefined;
    try {
      await (typeof content === 'string' ? navigator.clipboard.writeText(content) : navigator.clipboard.write([new ClipboardItem({ 'image/png': content })]));
    } catch {
      return false;
    }
    this.#hostIsNewer = 0;
    if (retried) toast('');
    return true;
  }
}
