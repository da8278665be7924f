// The report of `explain`: worst cases and findings.
import { html } from './dom.js';
import { counted, formatDuration, formatNumber } from './format.js';
import { aside, badge, callout, masthead, prose, section, table } from './parts.js';
import { extent } from './scale.js';
import { titleOf } from './verdict.js';

/**
 * Shows each of `values` beside a bar of its size. Null stands for no limit.
 * @param {(number | null)[]} values
 * @param {(value: number) => string} format
 */
function boundBars(values, format) {
  const [, most] = extent(values.map((value) => value ?? 0));
  return values.map((value) =>
    value == null
      ? badge('bad', 'no limit')
      : html(
          'span',
          { class: 'measure', style: `--share:${(100 * value) / (most || 1)}%` },
          format(value),
        ),
  );
}

/** @param {import('../report').ExplainReport['calls']} calls */
function callBounds(calls) {
  const columns = [
    boundBars(
      calls.map((call) => call.attempts),
      formatNumber,
    ),
    boundBars(
      calls.map((call) => call.attempt_ms),
      formatDuration,
    ),
    boundBars(
      calls.map((call) => call.elapsed_ms),
      formatDuration,
    ),
    boundBars(
      calls.map((call) => call.requests),
      formatNumber,
    ),
  ];
  const rows = calls.map(({ service, step }, i) => [
    `${service} → ${step}`,
    ...columns.map((column) => column[i]),
  ]);
  return table(['call', 'attempts', 'each', 'whole call', 'requests'], rows);
}

/** @param {import('../report').ExplainReport} report */
export function explainView(report) {
  const { worst, calls, findings } = report;
  const longest =
    worst.elapsed_ms == null
      ? 'Nothing limits how long one operation takes.'
      : `One operation takes at most ${formatDuration(worst.elapsed_ms)}.`;
  const requests = boundBars(Object.values(worst.requests), formatNumber);
  return [
    masthead(
      'explain',
      titleOf(report),
      longest,
      badge(findings.length > 0 ? 'doubt' : 'plain', counted(findings.length, 'finding')),
    ),
    findings.map(({ kind, message, advice, path, line }) =>
      callout(
        'doubt',
        prose(message),
        html('p', {}, prose(advice)),
        aside(html('code', {}, kind), ` at ${path}`, line > 0 && `, line ${line}`),
      ),
    ),
    calls.length > 0 && section('Each call, at worst', callBounds(calls)),
    section(
      'Each service, at worst',
      table(
        ['service', 'requests'],
        Object.keys(worst.requests).map((name, i) => [name, requests[i]]),
      ),
    ),
    aside(
      'This compares settings and runs nothing. ',
      html('code', {}, 'retrysim check'),
      ' tries the faults.',
    ),
  ];
}
