/** @type {Record<string, string>} */
const catalog = await (await fetch('messages.json')).json();

/**
 * @param {string} key
 * @param {Record<string, string | number>} [values] for the sentence's {names}
 */
export function say(key, values = {}) {
  return (catalog[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * Fills in the elements that name their own message.
 * @param {ParentNode} root
 */
export function translate(root) {
  for (const element of root.querySelectorAll('[data-say], [data-say-alt], [data-say-placeholder]')) {
    const { say: text, sayAlt, sayPlaceholder } = /** @type {HTMLElement} */ (element).dataset;
    if (text) element.textContent = say(text);
    if (sayAlt) element.setAttribute('alt', say(sayAlt));
    if (sayPlaceholder) element.setAttribute('placeholder', say(sayPlaceholder));
  }
}
