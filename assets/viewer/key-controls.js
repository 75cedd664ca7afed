// The controls for keys that the user's own keyboard cannot send: the Keys menu, and the row above a phone's keyboard.
import { MODIFIERS } from './keymap.js';
import { toast } from './notice.js';
import { element, hasWords, isPressed, newButton, setPressed, words } from './page.js';
import { field, takeKeyboard } from './typing.js';

/** What browsers and desktops keep for themselves. */
const CHORDS = [
  'Control Alt Delete', 'Alt Tab', 'Alt F4', 'Meta', 'Control w', 'Control t', 'Control n', 'Control q',
  'Control Tab', 'Control Shift t', 'Escape', 'PrintScreen',
];

const ROW = ['Escape', 'Tab', 'Control', 'Alt', 'Shift', 'Meta', 'ArrowLeft', 'ArrowUp', 'ArrowDown', 'ArrowRight'];

const label = (/** @type {string} */ name) => (hasWords(`key.${name}`) ? words(`key.${name}`) : name.toUpperCase());
const isModifier = (/** @type {string} */ name) => MODIFIERS.some((modifier) => modifier === name);

/** @param {string} name */
function keyNamed(name) {
  if (name.length === 1) return { code: `Key${name.toUpperCase()}`, char: name };
  return { code: isModifier(name) ? `${name}Left` : name };
}

/** @param {import('./keyboard.js').Keyboard} keyboard */
export function setUpKeyControls(keyboard) {
  element('chords').append(...CHORDS.map((chord) => {
    const names = chord.split(' ');
    return newButton(names.map(label).join('+'), () => keyboard.tap(keyNamed(names[names.length - 1]), names.slice(0, -1)));
  }));

  // Ctrl+W erases a word in a terminal, but outside full screen the browser takes it and closes this tab.
  // The page never sees the W; all it can do is have the browser ask first.
  addEventListener('beforeunload', (event) => {
    if (!keyboard.inShortcut) return;
    event.preventDefault();
    keyboard.letGo();
    toast(words('keys.kept'), { label: words('keys.kept.send'), act: () => keyboard.tap(keyNamed('w'), ['Control']) });
  });

  const physical = element('physical');
  physical.onclick = () => {
    keyboard.letGo();
    // A read-only field keeps the user's input method out of it.
    field.readOnly = keyboard.physical = !keyboard.physical;
    setPressed(physical, keyboard.physical);
  };

  const row = element('key-row');
  row.append(...ROW.map((name) => {
    if (!isModifier(name)) return newButton(label(name), () => keyboard.tap(keyNamed(name)));
    const button = newButton(label(name), () => {
      if (!keyboard.latched.delete(name)) keyboard.latched.add(name);
      setPressed(button, keyboard.latched.has(name));
    }, false);
    keyboard.addEventListener('unlatch', () => setPressed(button, false));
    return button;
  }));

  const toggle = element('keyboard');
  toggle.onclick = () => {
    const shown = !isPressed(toggle);
    setPressed(toggle, shown);
    row.hidden = !shown;
    if (!shown) keyboard.unlatch();
    // A phone looks at the mode only when the field takes the focus.
    field.blur();
    field.inputMode = shown ? 'text' : 'none';
    takeKeyboard();
  };

  // iOS lays its keyboard over the page instead of making the page shorter.
  const viewport = visualViewport;
  viewport?.addEventListener('resize', () => {
    document.body.style.height = row.hidden ? '' : `${viewport.height * viewport.scale}px`;
  });
}
