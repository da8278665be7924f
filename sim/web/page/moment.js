// One moment of a timeline: what happened, and what the client knows beside what is true.
import { html } from './dom.js';
import { counted, formatDuration } from './format.js';
import { isOpenAt } from './scene.js';

/** @typedef {import('./scene.js').Scene} Scene */

const MOST_GAUGES = 5;

/** @param {Scene} scene @param {number} index @param {'knows' | 'truth' | 'happened'} field */
function latestPhrase({ events }, index, field) {
  return events.findLast((event, i) => i <= index && event[field] != null)?.[field];
}

/**
 * What is going on out of the client's sight.
 * @param {Scene} scene
 * @param {number} index
 */
function hiddenFacts({ messages, bars }, index) {
  const lost = messages.filter((message) => message.lost && (message.to ?? 0) <= index).length;
  const flying = messages.filter(
    (message) => !message.lost && message.to != null && isOpenAt(message, index),
  ).length;
  const unwanted = bars.filter(
    (bar) => isOpenAt(bar, index) && (bar.unwantedFrom ?? Infinity) <= index,
  ).length;
  return [
    lost > 0 && `${counted(lost, 'message')} lost`,
    flying > 0 && `${counted(flying, 'message')} on the way`,
    unwanted > 0 && `${counted(unwanted, 'handler')} running for a caller that has left`,
  ].filter(Boolean);
}

/** @param {import('./scene.js').Budget} budget @param {number} nowMs */
function budgetGauge({ name, startMs, totalMs }, nowMs) {
  const left = Number((startMs + totalMs - nowMs).toFixed(6));
  const words = left < 0 ? `${formatDuration(-left)} over its` : `${formatDuration(left)} left of`;
  const share = totalMs > 0 ? Math.max(0, left / totalMs) : 0;
  return html(
    'li',
    { class: left < 0 ? 'over' : null },
    html('span', {}, name),
    html('b', {}, `${words} ${formatDuration(totalMs)}`),
    html('i', { style: `--share:${share * 100}%` }),
  );
}

/**
 * Those that are open, or once none is, the outermost that have ended.
 * @param {Scene} scene
 * @param {number} index
 */
function budgetGauges({ budgets, events }, index) {
  const open = budgets.filter((budget) => isOpenAt(budget, index));
  const shown = open.length > 0 ? open : budgets.filter((budget) => budget.from <= index);
  const gauge = (/** @type {import('./scene.js').Budget} */ budget) =>
    budgetGauge(budget, events[Math.min(index, budget.to ?? index)].time_ms);
  return html('ul', { class: 'gauges' }, shown.slice(0, MOST_GAUGES).map(gauge));
}

/** @param {Scene} scene @param {string} client @param {number} index */
export function momentAt(scene, client, index) {
  const time = formatDuration(scene.events[index].time_ms - scene.events[0].time_ms, 7);
  const side = (
    /** @type {string} */ style,
    /** @type {string} */ title,
    /** @type {import('./dom.js').Child} */ body,
  ) => html('div', { class: style }, html('h4', {}, title), body);
  return [
    html(
      'p',
      { class: 'happened' },
      html('b', {}, time),
      ' ',
      latestPhrase(scene, index, 'happened'),
    ),
    html(
      'div',
      { class: 'sides' },
      side(
        'knows',
        `What ${client} knows`,
        html('p', {}, latestPhrase(scene, index, 'knows') ?? 'nothing yet'),
      ),
      side('truth', 'What is true', [
        html('p', {}, latestPhrase(scene, index, 'truth') ?? 'nothing is committed'),
        hiddenFacts(scene, index).map((fact) => html('small', {}, fact)),
      ]),
    ),
    budgetGauges(scene, index),
  ];
}
