// The report of `compare`: for each figure, every subject's difference from the baseline.
import { html } from './dom.js';
import { estimateCell, experimentHead } from './experiment.js';
import { formatFigure, formatNumber, isShare } from './format.js';
import { aside, badge, section, table } from './parts.js';
import { extent } from './scale.js';

/** @typedef {import('../report').Compared} Compared */

/** @type {Record<string, import('./parts.js').Tone | undefined>} */
const VERDICT_TONES = {
  better: 'good',
  worse: 'bad',
  passed: 'good',
  failed: 'bad',
  'no verdict': 'doubt',
};

/**
 * An interval about a line that stands for no difference.
 * @param {import('../report').Estimate | undefined} estimate
 * @param {number} reach
 */
function intervalPlot(estimate, reach) {
  const at = (/** @type {number} */ value) => `${50 + (46 * value) / reach}%`;
  const { mean = null, low = null, high = null } = estimate ?? {};
  return html(
    'div',
    { class: 'interval', 'aria-hidden': 'true' },
    low != null && high != null && html('i', { style: `left:${at(low)};right:${at(-high)}` }),
    mean != null && html('b', { style: `left:${at(mean)}` }),
  );
}

/**
 * A share changes by percentage points.
 * @param {string} path
 * @param {number} change
 */
function formatChange(path, change) {
  const size = isShare(path) ? `${formatNumber(change * 100, 3)} pt` : formatFigure(path, change);
  return change > 0 ? `+${size}` : size;
}

/** @param {string} path @param {import('../report').Estimate} difference */
function changeCell(path, { mean, low, high }) {
  const hasInterval = low != null && high != null && low !== high;
  return [
    mean != null && formatChange(path, mean),
    hasInterval && html('small', {}, `${formatChange(path, low)} to ${formatChange(path, high)}`),
  ];
}

/** @param {Compared} subject @param {string} path @param {number} reach */
function differenceRow({ name, figures, differences }, path, reach) {
  const difference = differences?.[path];
  const tone = VERDICT_TONES[difference?.verdict ?? ''] ?? 'plain';
  return html(
    'li',
    { class: tone },
    html('b', {}, name),
    html('span', {}, estimateCell(path, figures[path])),
    intervalPlot(difference, reach),
    html('span', {}, difference && changeCell(path, difference)),
    html('span', {}, difference ? badge(tone, difference.verdict) : html('small', {}, 'baseline')),
  );
}

/** @param {import('../report').Metric} metric @param {Compared[]} subjects */
function differenceCard({ path, better }, subjects) {
  const ends = subjects.flatMap(({ differences }) => {
    const { mean, low, high } = differences?.[path] ?? {};
    return [mean, low, high].map((end) => Math.abs(end ?? 0));
  });
  const reach = extent(ends)[1] || 1;
  return html(
    'figure',
    { class: 'card' },
    html('figcaption', {}, path, better && html('small', {}, ` ${better} is better`)),
    html(
      'ul',
      { class: 'differences' },
      subjects.map((subject) => differenceRow(subject, path, reach)),
    ),
  );
}

/** @param {Compared} subject @param {number} seeds */
function violationRow({ name, violations, check }, seeds) {
  const found = [
    ...Object.entries(violations).map(
      ([invariant, count]) => `${invariant} in ${count} of ${seeds}`,
    ),
    ...(check?.violations ?? []).map((invariant) => `${invariant} by check`),
  ];
  return [
    name,
    found.length === 0
      ? 'none'
      : html(
          'span',
          { class: 'badges' },
          found.map((words) => badge('bad', words)),
        ),
  ];
}

/** @param {import('../report').CompareReport} report */
export function compareView(report) {
  const { subjects, metrics, gates, seeds } = report;
  const gateRows = gates.map(({ condition, subject, result, reason }) => [
    html('code', {}, condition),
    subject,
    badge(VERDICT_TONES[result] ?? 'plain', result),
    reason,
  ]);
  return [
    experimentHead(
      report,
      report.summary.map((sentence) => html('span', { class: 'sentence' }, sentence)),
    ),
    gates.length > 0 &&
      section('Gates', table(['fail if', 'subject', 'result', 'why'], gateRows, 'words')),
    section(
      'Differences from the baseline',
      aside(
        'A dot is the mean difference on the same seeds, and its bar the 95% interval. A bar that crosses the line is no clear difference.',
      ),
      metrics.map((metric) => differenceCard(metric, subjects)),
    ),
    section(
      'Violations',
      table(
        ['subject', 'violated'],
        subjects.map((subject) => violationRow(subject, seeds.count)),
        'words',
      ),
    ),
  ];
}
