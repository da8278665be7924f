// What a run and a check both judge: invariants and expectations.
import { html } from './dom.js';
import { formatValue, inWords } from './format.js';
import { badge, section, table, toneOf } from './parts.js';

/** @param {{ scenario: string, variant?: string | null }} report */
export function titleOf({ scenario, variant }) {
  return [scenario, variant && html('span', { class: 'variant' }, ` / ${variant}`)];
}

/** @param {Record<string, string>} invariants */
export function invariantSection(invariants) {
  const order = ['violated', 'held', 'not_exercised', 'off'];
  const rows = order.map((state) => {
    const names = Object.keys(invariants).filter((name) => invariants[name] === state);
    const words = state === 'not_exercised' ? 'nothing to judge' : inWords(state);
    return (
      names.length > 0 && [
        badge(toneOf(state), words),
        names.map((name) => [html('code', {}, name), ' ']),
      ]
    );
  });
  const list = rows.map(
    (row) => row && html('div', {}, html('dt', {}, row[0]), html('dd', {}, row[1])),
  );
  return section('Invariants', html('dl', { class: 'states' }, list));
}

/** @param {import('../report').Expectation[]} missed */
export function missedTable(missed) {
  const rows = missed.map(({ path, expected, actual }) => [
    html('code', {}, path),
    formatValue(expected),
    formatValue(actual),
  ]);
  return table(['figure', 'expected', 'actual'], rows, 'words');
}

/** @param {import('../report').Expectation[]} expectations */
export function expectationSection(expectations) {
  const missed = expectations.filter(({ holds, written }) => written && !holds);
  return (
    missed.length > 0 &&
    section(['Different from the scenario’s ', html('code', {}, 'expect')], missedTable(missed))
  );
}
