// The report of a check: how far it reached, each counterexample, and the fix that it tried.
import { html } from './dom.js';
import { counted, formatDuration, formatNumber, inWords } from './format.js';
import {
  aside,
  badge,
  button,
  callout,
  folded,
  listing,
  masthead,
  prose,
  section,
  tiles,
  toneOf,
} from './parts.js';
import { expectationSection, invariantSection, titleOf } from './verdict.js';
import { timelineView } from './view-timeline.js';

/** @typedef {import('../report').CheckReport} CheckReport */
/** @typedef {import('./dom.js').Child} Child */
/**
 * @typedef {{ open?: (yaml: string) => void, apply?: (fix: import('../report').Fix) => void }}
 *   CheckActions
 */

/** @param {number | 'all'} bound */
function faultBound(bound) {
  return bound === 'all' ? 'any number of faults' : `up to ${counted(bound, 'fault')}`;
}

/** @param {CheckReport} report */
function checkBadge({ violations, complete, max_faults: bound, reach }) {
  if (violations.length > 0)
    return badge('bad', `${counted(violations.length, 'invariant')} can be violated`);
  if (reach.stopped || (!complete && reach.search !== 'random'))
    return badge('doubt', 'no verdict');
  if (reach.search === 'random') return badge('doubt', 'no violation in a random sample');
  return badge('good', `no violation with ${faultBound(bound)}`);
}

/** @param {CheckReport} report */
function reachSection({ reach, max_faults: bound }) {
  const { completed_faults: completed } = reach;
  const tried =
    reach.search === 'random'
      ? `${counted(reach.runs, 'run')} with random placements of ${faultBound(bound)}.`
      : completed == null
        ? 'No bound on faults was completed.'
        : `Every placement of ${faultBound(completed)}, in ${counted(reach.states, 'state')}.`;
  return section(
    'What was tried',
    html(
      'p',
      {},
      tried,
      reach.stopped && html('b', {}, ` The search stopped early: ${inWords(reach.stopped)}.`),
    ),
    html(
      'p',
      {},
      reach.kinds.map((kind) => [html('code', {}, kind), ' ']),
    ),
    aside(
      `At ${reach.at ? reach.at.join(', ') : 'every service that is not local'}, under ${counted(reach.seeds, 'seed')}. `,
      'Delays were tried only at the boundaries that timers and budgets set.',
    ),
  );
}

/** @param {CheckReport} report */
function worstSection({ outcomes, worst, complete }) {
  const bounded = (/** @type {number | null} */ count) =>
    count == null ? 'no limit' : formatNumber(count);
  /**
   * @param {string} words
   * @param {Record<string, number | null>} counts
   * @returns {[Child, Child][]}
   */
  const each = (words, counts) =>
    Object.entries(counts).map(([name, count]) => [`${words} ${name}`, bounded(count)]);
  return section(
    complete ? 'At worst' : 'The worst that was seen',
    tiles([
      [
        'Outcomes',
        html(
          'span',
          { class: 'badges' },
          outcomes.map((outcome) => badge(toneOf(outcome), outcome)),
        ),
      ],
      ['Answered after', worst.elapsed_ms == null ? 'no limit' : formatDuration(worst.elapsed_ms)],
      ...each('Requests to', worst.requests),
      ...each('Standing:', worst.standing),
    ]),
  );
}

/**
 * @param {string} invariant
 * @param {import('../report').Counterexample} found
 * @param {CheckActions} actions
 */
function counterexampleSection(invariant, { placements, smallest, yaml, run }, { open }) {
  const faults = placements.length === 0 ? 'no fault at all' : counted(placements.length, 'fault');
  const stories = run?.timeline?.stories.filter((story) => story.invariant === invariant) ?? [];
  return section(
    [html('code', {}, invariant), ` breaks with ${faults}`],
    html(
      'ol',
      {},
      placements.map((placement) => html('li', {}, placement)),
    ),
    !smallest && aside('Fewer faults may be enough.'),

    open &&
      html(
        'p',
        {},
        button('Open this in the editor', () => open(yaml)),
      ),
    run?.timeline && timelineView({ ...run.timeline, stories }),
    folded('As a scenario that replays it', () => listing(yaml)),
  );
}

/** @param {import('../report').Fix} fix @param {CheckActions} actions */
function fixSection(fix, { apply }) {
  return section(
    'A fix that was checked',
    callout(
      fix.remaining.length > 0 ? 'doubt' : 'good',
      `With these settings the same search no longer breaks ${fix.fixes.join(', ')}`,
      html(
        'ul',
        {},
        fix.remedies.map(({ about }) => html('li', {}, prose(about))),
      ),
      fix.remaining.length > 0 && html('p', {}, `It still breaks ${fix.remaining.join(', ')}.`),
      listing(fix.variant),
      apply &&
        html(
          'p',
          {},
          button('Add it as a variant', () => apply(fix)),
        ),
    ),
  );
}

/** @param {CheckReport} report @param {CheckActions} actions */
export function checkView(report, actions = {}) {
  return [
    masthead('check', titleOf(report), report.about, checkBadge(report)),
    Object.entries(report.counterexamples).map(([name, found]) =>
      counterexampleSection(name, found, actions),
    ),
    report.fix && fixSection(report.fix, actions),
    reachSection(report),
    worstSection(report),
    invariantSection(report.invariants),
    expectationSection(report.expectations),
  ];
}
