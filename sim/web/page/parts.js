// The pieces that every view is made of.
import { html } from './dom.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {'good' | 'bad' | 'doubt' | 'plain'} Tone */

/** Each tone has a sign of its own, so that none rests on colour. */
const TONE_SIGNS = { good: '✓', bad: '✕', doubt: '?', plain: '–' };

/** @param {Tone} tone @param {Child} text */
export function badge(tone, text) {
  const sign = html('span', { 'aria-hidden': 'true' }, TONE_SIGNS[tone]);
  return html('span', { class: `badge ${tone}` }, sign, text);
}

/** @param {string | null | undefined} outcome @returns {Tone} */
export function toneOf(outcome) {
  if (['success', 'ok', 'held'].includes(outcome ?? '')) return 'good';
  if (['unknown', 'degraded'].includes(outcome ?? '')) return 'doubt';
  return ['off', 'not_exercised'].includes(outcome ?? '') ? 'plain' : 'bad';
}

/** @param {string} command @param {Child} title @param {Child} about @param {Child} badges */
export function masthead(command, title, about, badges) {
  return html(
    'header',
    { class: 'masthead' },
    html('p', { class: 'eyebrow' }, `retrysim ${command}`),
    html(
      'div',
      { class: 'headline' },
      html('h1', {}, title),
      html('p', { class: 'badges' }, badges),
    ),
    about && html('p', { class: 'about' }, about),
  );
}

/** @param {Child} title @param {Child[]} children */
export function section(title, ...children) {
  return html('section', {}, html('h2', {}, title), children);
}

/**
 * A sentence of a report, in which settings stand between backticks.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? html('code', {}, part) : part));
}

/** @param {Child[]} children */
export function aside(...children) {
  return html('p', { class: 'aside' }, children);
}

/** @param {Tone} tone @param {Child} title @param {Child[]} children */
export function callout(tone, title, ...children) {
  return html('div', { class: `callout ${tone}` }, html('h3', {}, title), children);
}

/**
 * A row of large figures.
 * @param {[Child, Child][]} items each a name and a value
 */
export function tiles(items) {
  const tile = (/** @type {[Child, Child]} */ [name, value]) =>
    html('div', {}, html('dt', {}, name), html('dd', {}, value));
  return html('dl', { class: 'tiles' }, items.map(tile));
}

/**
 * The first cell of each row names it.
 * @param {Child[]} heads
 * @param {Child[][]} rows
 */
export function table(heads, rows, kind = 'figures') {
  const row = (/** @type {Child[]} */ [name, ...cells]) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row' }, name),
      cells.map((cell) => html('td', {}, cell)),
    );
  const head = html(
    'tr',
    {},
    heads.map((name) => html('th', { scope: 'col' }, name)),
  );
  const whole = html(
    'table',
    { class: kind },
    html('thead', {}, head),
    html('tbody', {}, rows.map(row)),
  );
  return html('div', { class: 'scrolls', tabindex: 0 }, whole);
}

/**
 * Its content is made when it is first opened.
 * @param {Child} summary
 * @param {() => Node} make
 */
export function folded(summary, make) {
  const details = html('details', {}, html('summary', {}, summary));
  details.addEventListener('toggle', () => details.append(make()), { once: true });
  return details;
}

/** @param {string} text */
export function listing(text) {
  return html('pre', { tabindex: 0 }, text);
}

/**
 * @param {Child} label
 * @param {() => void} onclick
 * @param {import('./dom.js').Attributes} attributes
 */
export function button(label, onclick, attributes = {}) {
  return html('button', { type: 'button', onclick, ...attributes }, label);
}

/**
 * @param {string} label
 * @param {string[]} names
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
export function chooser(label, names, chosen, choose) {
  const options = names.map((name, i) => html('option', { selected: i === chosen }, name));
  const select = html('select', { onchange: () => choose(select.selectedIndex) }, options);
  return html('label', { class: 'chooser' }, label, select);
}
