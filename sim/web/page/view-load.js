// A run of a workload: its figures over time, its latencies and its services.
import { lineChart } from './chart.js';
import { html } from './dom.js';
import { formatDuration, formatNumber, formatShare, inWords } from './format.js';
import { badge, section, table, tiles, toneOf } from './parts.js';

/** @typedef {import('../report').LoadReport} LoadReport */
/** @typedef {import('./dom.js').Child} Child */

const ROUND_DURATION = { format: (/** @type {number | null} */ ms) => formatDuration(ms, 3) };

const LATENCY_AXIS = { ...ROUND_DURATION, log: true };

/** @param {LoadReport} report */
function loadTiles({ operations, success_rate: rate, latency_ms: latency, recovery }) {
  /** @type {[Child, Child][]} */
  const items = [
    ['Operations', formatNumber(operations.total)],
    ['Succeeded', formatShare(rate)],
    ['Median latency', ROUND_DURATION.format(latency.p50)],
    ['99th percentile', ROUND_DURATION.format(latency.p99)],
  ];
  if (recovery?.recovered)
    items.push([
      'After the faults',
      badge('good', `recovered in ${formatDuration(recovery.after_ms, 3)}`),
    ]);
  else if (recovery) items.push(['After the faults', badge('bad', 'did not recover')]);
  return tiles(items);
}

/** @param {LoadReport} report */
function seriesCharts({ series, fault_periods: periods }) {
  const common = {
    xs: series.offered.map((_, i) => (i + 0.5) * series.step_ms),
    x: { format: formatDuration, tight: true },
    y: { format: formatNumber },
    bands: periods.map(({ kind, at, start_ms: from, end_ms: to }) => ({
      from,
      to: to ?? Infinity,
      name: `${inWords(kind)} at ${at}`,
    })),
  };
  /** @param {string} title @param {Record<string, (number | null)[]>} lines @param {object} more */
  const chart = (title, lines, more = {}) =>
    lineChart({
      ...common,
      title,
      lines: Object.entries(lines).map(([name, values]) => ({ name, values })),
      ...more,
    });
  return [
    chart('Operations per second', { succeeded: series.goodput, started: series.offered }),
    series.requests.some(Boolean) &&
      chart('Attempts per second', { all: series.requests, retries: series.retries }),
    series.queue.some(Boolean) && chart('Requests in queues', { 'most at once': series.queue }),
    chart('Mean latency', { 'of answers': series.latency_ms }, { y: ROUND_DURATION }),
  ];
}

/** @param {import('../report').Bins} bins */
function countIn(bins) {
  return bins.reduce((sum, [, , count]) => sum + count, 0);
}

/**
 * A logarithmic axis has no place for a latency of 0, though it counts in the shares.
 * @param {string} name
 * @param {import('../report').Bins} bins
 */
function latencyHistogram(name, bins) {
  const total = countIn(bins);
  const timed = bins.filter(([from]) => from > 0);
  // Bins differ in width on this axis, so it is each one's area that stands for its share.
  const heights = timed.map(([from, to, count]) => count / total / (8 * Math.log2(to / from) || 1));
  const values = heights.flatMap((height) => [0, height, height, 0]);
  return (
    timed.length > 0 &&
    lineChart({
      title: `Latency of ${name}`,
      xs: timed.flatMap(([from, to]) => [from, from, to, to]),
      x: LATENCY_AXIS,
      y: { format: formatShare },
      lines: [{ name: 'share in an eighth of a doubling', values, filled: true }],
    })
  );
}

/** @param {LoadReport['latency_bins']} bins */
function latencyTail({ all, success }) {
  const xs = all.map(([from]) => from).filter((from) => from > 0);
  const tailOf = (/** @type {import('../report').Bins} */ bins) =>
    xs.map((x) => countIn(bins.filter(([from]) => from >= x)) / countIn(bins) || null);
  return (
    xs.length > 1 &&
    lineChart({
      title: 'The tail: how many were at least this slow',
      xs,
      x: LATENCY_AXIS,
      y: { format: formatShare, log: true },
      lines: [
        { name: 'successes', values: tailOf(success) },
        { name: 'all answers', values: tailOf(all) },
      ],
    })
  );
}

/** @param {LoadReport['latency_bins']} bins */
function latencyCharts(bins) {
  const histogram =
    latencyHistogram('successes', bins.success) || latencyHistogram('answers', bins.all);
  return histogram && [histogram, latencyTail(bins)];
}

/** @param {LoadReport} report */
function outcomeTable(report) {
  const outcomes = ['success', 'degraded', 'failed', 'unknown', 'unanswered'].filter(
    (name) => report.operations[name] > 0,
  );
  const row = (/** @type {string} */ name, /** @type {import('../report').Served} */ served) => [
    name,
    ...outcomes.map((outcome) => formatNumber(served.operations[outcome])),
    formatShare(served.success_rate),
    ...['p50', 'p99', 'max'].map((figure) => ROUND_DURATION.format(served.latency_ms[figure])),
  ];
  const heads = [
    '',
    ...outcomes.map((name) => badge(toneOf(name), name)),
    'success rate',
    'p50',
    'p99',
    'max',
  ];
  return table(heads, [
    row('whole run', report),
    ...Object.entries(report.windows).map(([name, window]) =>
      row(
        `${name} (${formatDuration(window.start_ms)} to ${formatDuration(window.end_ms)})`,
        window,
      ),
    ),
  ]);
}

/** @param {LoadReport} report */
function serviceTable({ services }) {
  const rows = Object.entries(services).map(([name, service]) => [
    name,
    formatNumber(service.requests),
    formatNumber(service.amplification, 3),
    formatNumber(service.rejected),
    formatNumber(service.longest_queue),
    formatShare(service.work_ms > 0 ? service.wasted_work_ms / service.work_ms : null),
    ROUND_DURATION.format(service.latency_ms.p50),
    ROUND_DURATION.format(service.latency_ms.p99),
  ]);
  return table(
    [
      'service',
      'requests',
      'per operation',
      'rejected',
      'longest queue',
      'work wasted',
      'p50',
      'p99',
    ],
    rows,
  );
}

/** @param {LoadReport} report */
export function loadView(report) {
  const latencies = latencyCharts(report.latency_bins);
  const violated = Object.entries(report.violation_details).map(([name, { operations }]) => [
    html('code', {}, name),
    formatNumber(operations),
  ]);
  return [
    loadTiles(report),
    section('Over time', html('div', { class: 'cards' }, seriesCharts(report))),
    latencies && section('Latency', html('div', { class: 'cards' }, latencies)),
    section('Outcomes', outcomeTable(report)),
    section('Services', serviceTable(report)),
    violated.length > 0 && section('Violations', table(['invariant', 'operations'], violated)),
  ];
}
