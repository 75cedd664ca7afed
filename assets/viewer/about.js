// What the viewer tells the owner about itself.
import { remember } from './page.js';

/**
 * Each browser's description also names those it descends from, so the order matters.
 * @param {Record<string, RegExp>} patterns
 */
const firstMatch = (patterns) => Object.keys(patterns).find((name) => patterns[name].test(navigator.userAgent)) ?? '';

const randomName = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');

export const about = {
  browser: firstMatch({ Edge: /Edg\w*\//, Opera: /OPR\//, Firefox: /Firefox\/|FxiOS\//, Chrome: /Chrome\/|CriOS\//, Safari: /Safari\// }),
  system: firstMatch({ Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, ChromeOS: /CrOS/, macOS: /Mac OS/, Linux: /Linux/ }),
  tab: remember('sessionStorage', 'tab') ?? randomName(),
};
remember('sessionStorage', 'tab', about.tab);
