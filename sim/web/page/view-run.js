// The report of a run.
import { counted, formatDuration, formatNumber, inWords } from './format.js';
import { aside, badge, callout, masthead, prose, section, tiles, toneOf } from './parts.js';
import { expectationSection, invariantSection, titleOf } from './verdict.js';
import { loadView } from './view-load.js';
import { timelineView } from './view-timeline.js';

/** @typedef {import('../report').RunReport} RunReport */
/** @typedef {import('./dom.js').Child} Child */

const MOST_IDS = 6;

/** @param {RunReport} report */
function runBadges({ violations, stopped, passed }) {
  if (stopped) return badge('doubt', 'no verdict');
  const verdict =
    violations.length === 0
      ? badge('good', 'no violation in this run')
      : badge('bad', counted(violations.length, 'violation'));
  if (!passed) return [verdict, badge('plain', 'not what the scenario expects')];
  return [verdict, violations.length > 0 && badge('plain', 'as the scenario expects')];
}

/** @param {RunReport} report */
function operationTiles({ outcome, elapsed_ms: elapsed, confirmed, effects }) {
  /** @type {[Child, Child][]} */
  const items = [
    ['The user was told', badge(toneOf(outcome), outcome === 'unanswered' ? 'nothing' : outcome)],
    ['After', elapsed == null ? 'never' : formatDuration(elapsed)],
  ];
  if (confirmed) items.push(['Later confirmed', badge(toneOf(confirmed), confirmed)]);
  for (const [name, { ids = [], standing, duplicates }] of Object.entries(effects)) {
    const which =
      standing > MOST_IDS
        ? `${formatNumber(standing)} in all`
        : ids.map((id) => `#${id}`).join(', ') || 'none';
    items.push([
      `Standing: ${name}`,
      [which, duplicates > 0 && [' ', badge('bad', counted(duplicates, 'duplicate'))]],
    ]);
  }
  return tiles(items);
}

/** @param {RunReport} report */
function runWarnings({ stopped, faults }) {
  const idle = faults.filter(({ fired, required }) => required && fired === 0);
  return [
    stopped && callout('doubt', 'The run stopped at a limit', aside(prose(stopped.message))),
    idle.map(({ kind, at }) =>
      callout(
        'doubt',
        `The fault “${inWords(kind)}” at ${at} never struck`,
        aside('So the run does not test it.'),
      ),
    ),
  ];
}

/** @param {RunReport} report @param {import('./diagram.js').MessageAction} [act] */
function runBody(report, act) {
  const { timeline, series } = report;

  if (!series) return [operationTiles(report), timeline && timelineView(timeline, act)];
  return [
    loadView(/** @type {import('../report').LoadReport} */ (report)),
    timeline && section(`Operation ${formatNumber(timeline.operation)}`, timelineView(timeline)),
  ];
}

/** @param {RunReport} report @param {import('./diagram.js').MessageAction} [act] */
export function runView(report, act) {
  return [
    masthead('run', titleOf(report), report.about, runBadges(report)),
    runWarnings(report),
    runBody(report, act),
    invariantSection(report.invariants),
    expectationSection(report.expectations),
    aside(`Seed ${report.seed}.`, report.digest && ` Digest ${report.digest}.`),
  ];
}
