// The unseen text field that holds the focus, so that input methods, dead keys and phones' keyboards work.
import { element } from './page.js';

/** A phone's Backspace does nothing in an empty field, so it is never empty. */
const FILLER = ' ';

/** @type {Record<string, string | undefined>} Edits that phones report in place of keys. */
const EDIT_KEYS = { insertLineBreak: 'Enter', insertParagraph: 'Enter', deleteContentBackward: 'Backspace', deleteContentForward: 'Delete' };

export const field = /** @type {HTMLTextAreaElement} */ (element('typing'));

export const takeKeyboard = () => field.focus({ preventScroll: true });

function reset() {
  field.classList.remove('composing');
  field.value = FILLER;
}

/** @param {import('./keyboard.js').Keyboard} keyboard */
export function forwardText(keyboard) {
  reset();
  field.addEventListener('compositionstart', () => field.classList.add('composing'));
  field.addEventListener('compositionend', ({ data }) => {
    keyboard.type(data);
    reset();
  });
  field.addEventListener('beforeinput', (event) => {
    if (event.isComposing || event.inputType.includes('Composition')) return;
    event.preventDefault();
    const code = EDIT_KEYS[event.inputType];
    if (code) keyboard.tap({ code });
    else keyboard.type(event.data ?? '');
  });
  field.addEventListener('input', (event) => {
    if (!(/** @type {InputEvent} */ (event).isComposing)) {
      reset(); // Android does not let every edit be cancelled
    } else if (keyboard.latched.size) {
      // Android composes even single letters, and a shortcut cannot wait for the end of a word.
      field.blur();
      takeKeyboard();
    }
  });
  // Text is probably going where the user last clicked, so a composition shows just below there.
  element('screen').addEventListener('pointerdown', ({ x, y }) => {
    field.style.setProperty('--x', `${x}px`);
    field.style.setProperty('--y', `${y + 16}px`);
  });
}
