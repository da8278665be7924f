// The menu that opens on a message, to lose or delay it.
import { html } from '../page/dom.js';
import { inWords } from '../page/format.js';
import { button } from '../page/parts.js';

/** @typedef {import('../page/scene.js').Message} Message */
/**
 * @typedef {{ add: (fault: import('./edits.js').Fault) => void, remove: (index: number) => void }}
 *   FaultEdits
 */

/**
 * Long enough to outlast the caller's patience, which is what makes a delay interesting.
 * @param {Message} message
 */
function tellingDelay({ exchange }) {
  const ms = Math.ceil((exchange.attempt?.limit_ms || 500) * 2);
  return ms % 1000 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}

/** @param {Message} message @param {FaultEdits} edits */
function choices(message, { add, remove }) {
  const { attempt, nth = 1, faults } = message.exchange;
  const part = message.kind === 'request' ? 'request' : 'response';
  const place = { at: attempt?.peer ?? '', from: attempt?.service ?? '', nth };
  const delay = html('input', {
    value: tellingDelay(message),
    size: 7,
    required: true,
    'aria-label': 'Delay',
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    add({ kind: `delay_${part}`, ...place, by: delay.value });
  };
  return [
    !message.lost && button('Lose it', () => add({ kind: `drop_${part}`, ...place })),
    !message.lost && html('form', { onsubmit }, html('button', {}, 'Delay it by'), delay),
    faults.map(({ label, number = 0 }) =>
      button(`Remove the fault “${inWords(label)}”`, () => remove(number)),
    ),
  ];
}

/** @param {Message} message @param {Element} anchor @param {FaultEdits} edits */
export function openMenu(message, anchor, edits) {
  const title = `${message.kind} from ${message.sender} to ${message.receiver}`;
  const menu = html('dialog', { class: 'menu', 'aria-label': title, onclose: () => menu.remove() });
  /** @template T @param {(value: T) => void} edit */
  function closing(edit) {
    return (/** @type {T} */ value) => {
      menu.close();
      edit(value);
    };
  }
  const buttons = choices(message, { add: closing(edits.add), remove: closing(edits.remove) });
  menu.append(html('div', {}, html('small', {}, title), buttons));
  menu.addEventListener('click', ({ target }) => target === menu && menu.close());
  document.body.append(menu);
  menu.showModal();
  const { left, top } = (anchor.querySelector('text') ?? anchor).getBoundingClientRect();
  menu.style.left = `${Math.max(8, Math.min(left, innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.max(8, Math.min(top + 32, innerHeight - menu.offsetHeight - 8))}px`;
}
