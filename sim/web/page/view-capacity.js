// The report of `capacity`: from which rates the system recovers.
import { lineChart } from './chart.js';
import { html } from './dom.js';
import { experimentHead } from './experiment.js';
import { formatDuration, formatNumber, formatShare } from './format.js';
import { badge, section, table, tiles } from './parts.js';

/** @param {number | null} rate */
function formatRate(rate) {
  return rate == null ? 'none found' : `${formatNumber(rate)}/s`;
}

/** @param {import('../report').CapacityReport} report */
export function capacityView(report) {
  const { trials, seeds } = report;
  const common = { xs: trials.map((trial) => trial.rate_per_s), x: { format: formatRate } };
  const charts = [
    lineChart({
      ...{ ...common, title: 'Seeds that recovered, by rate', y: { format: formatShare } },
      lines: [
        { name: 'recovered', values: trials.map(({ recovered }) => recovered / seeds.count) },
      ],
    }),
    lineChart({
      ...{ ...common, title: 'Time to recover, by rate', y: { format: formatDuration } },
      lines: [
        { name: 'slowest that did', values: trials.map((trial) => trial.slowest_recovery_ms) },
      ],
    }),
  ];
  const rows = trials.map(({ rate_per_s: rate, recovered, slowest_recovery_ms: slowest }) => [
    formatRate(rate),
    badge(recovered === seeds.count ? 'good' : 'bad', `${recovered} of ${seeds.count}`),
    formatDuration(slowest, 3),
  ]);
  return [
    experimentHead(report, report.summary.join(' ')),
    tiles([
      ['The scenario’s rate', formatRate(report.rate_per_s)],
      ['Recovers at', formatRate(report.recovers_at_per_s)],
      ['Fails at', formatRate(report.fails_at_per_s)],
    ]),
    html('div', { class: 'cards' }, charts),
    section('Rates tried', table(['rate', 'recovered', 'slowest recovery'], rows)),
  ];
}
