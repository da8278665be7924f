// The report of `test`: each case that did not pass and why, then those that did.
import { html } from './dom.js';
import { formatNumber, inWords } from './format.js';
import { aside, badge, callout, masthead, prose, section, table } from './parts.js';
import { missedTable } from './verdict.js';

/** @typedef {import('../report').TestCase} TestCase */

/** @param {TestCase} entry */
function caseName({ file, variant }) {
  return [file, variant && html('span', { class: 'variant' }, ` / ${variant}`)];
}

/** @param {TestCase} entry */
function gradingNotes({ grading }) {
  const { taken = [], ignored = [] } = grading ?? {};
  return [
    grading && aside(`Taken from the answer: ${taken.join(', ') || 'nothing'}.`),
    ignored.length > 0 &&
      callout(
        'doubt',
        'The rubric does not permit these changes, so they are ignored',
        aside(ignored.join(', ')),
      ),
  ];
}

/** @param {TestCase} entry */
function failureCallout(entry) {
  const {
    status,
    message,
    misses,
    faults = [],
    stories = {},
    seeds = 1,
    failed_seeds: failed,
    seed,
  } = entry;
  const told = Object.entries(stories).map(([invariant, { placements, story, fix }]) => [
    html(
      'p',
      {},
      html('code', {}, invariant),
      ' ',
      placements && `Found by check: ${placements.join(' ')} `,
      prose(story),
    ),
    fix && aside('The usual fix: ', prose(fix)),
  ]);
  return callout(
    status === 'stopped' ? 'doubt' : 'bad',
    [caseName(entry), ' ', html('code', {}, status)],
    seeds > 1 &&
      Boolean(failed) &&
      aside(`Under ${failed} of ${seeds} seeds, the first of them ${seed}.`),
    message && html('p', {}, prose(message)),
    misses && missedTable(misses),
    faults.map(
      ({ kind, at, fired, required }) =>
        required &&
        fired === 0 &&
        html('p', {}, `The fault “${inWords(kind)}” at ${at} never struck.`),
    ),
    told,
  );
}

/** @param {import('../report').TestReport} report */
export function testView({ cases, counts, rubric, interrupted }) {
  const passed = cases.filter(({ status }) => status === 'passed');
  return [
    masthead('test', rubric ? 'Grading' : 'Scenarios', rubric && `Against ${rubric}.`, [
      counts.passed > 0 && badge('good', `${formatNumber(counts.passed)} passed`),
      counts.failed > 0 && badge('bad', `${formatNumber(counts.failed)} failed`),
      interrupted && badge('doubt', 'interrupted'),
    ]),
    cases.map((entry) => [gradingNotes(entry), entry.status !== 'passed' && failureCallout(entry)]),
    passed.length > 0 &&
      section(
        'Passed',
        table(
          ['case', 'by'],
          passed.map((entry) => [caseName(entry), entry.checked ? 'run and check' : 'run']),
          'words',
        ),
      ),
  ];
}
