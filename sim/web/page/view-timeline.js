// One operation: its diagram, the stories of what it violated, and its phases.
import { html } from './dom.js';
import { counted, formatDuration, inWords } from './format.js';
import { aside, badge, callout, folded, prose, table, toneOf } from './parts.js';
import { stepper } from './stepper.js';

/** @typedef {import('../report').Timeline} Timeline */

/** @param {Timeline['stories']} stories */
function storyCallouts(stories) {
  return stories.map(({ invariant, title, story, fix }) =>
    callout(
      'bad',
      [prose(title), ' ', html('code', {}, invariant)],
      html('p', {}, prose(story)),
      fix && html('p', {}, html('b', {}, 'The usual fix: '), prose(fix)),
    ),
  );
}

/**
 * A timeline that was cut short still ends with its verdicts, but what is true by then is not in
 * it.
 * @param {Timeline} timeline
 */
function withoutGap(timeline) {
  if (timeline.omitted_events === 0) return timeline;
  const last = timeline.events.findLastIndex(({ kind }) => !/^(violation|operation_)/.test(kind));
  return { ...timeline, events: timeline.events.slice(0, last + 1) };
}

/** @param {import('../report').Phase} phase */
function phaseRow({ name, depth, budget_ms: budget, used_ms: used, fallback, ...phase }) {
  return [
    html('span', { style: `padding-left:${Math.min(depth, 8)}em` }, name),
    budget == null ? 'none' : formatDuration(budget),
    [
      used == null ? 'never ends' : formatDuration(used),
      phase.over_budget && [' ', badge('bad', 'over')],
    ],
    phase.attempts,
    badge(toneOf(phase.status), inWords(phase.status)),
    fallback && (fallback.silent ? 'silent' : (fallback.label ?? 'yes')),
  ];
}

/** @param {Timeline} timeline */
function eventTable({ events, client, started_ms: start }) {
  const rows = events
    .filter((event) => event.happened ?? event.knows)
    .map((event) => [
      formatDuration(event.time_ms - start, 7),
      event.happened,
      event.knows,
      event.truth,
    ]);
  return table(['time', 'what happened', `what ${client} knows`, 'what is true'], rows, 'words');
}

/** @param {Timeline} timeline @param {import('./diagram.js').MessageAction} [act] */
export function timelineView(timeline, act) {
  const { events, omitted_events: omitted, phases } = timeline;
  const heads = ['phase', 'budget', 'used', 'attempts', 'status', 'fallback'];
  return [
    events.length > 0 && stepper(withoutGap(timeline), act),
    omitted > 0 &&
      aside(`The diagram stops early, and leaves out ${counted(omitted, 'later event')}.`),
    storyCallouts(timeline.stories),
    folded('Each phase and its budget', () => table(heads, phases.map(phaseRow))),
    folded('The timeline as a table', () => eventTable(timeline)),
  ];
}
