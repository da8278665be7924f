// What the views of compare, sweep, tune and capacity share.
import { html } from './dom.js';
import { counted, formatFigure, isShare } from './format.js';
import { badge, masthead } from './parts.js';
import { titleOf } from './verdict.js';

/**
 * @param {import('../report').Experiment & { kind: string }} report
 * @param {import('./dom.js').Child} about
 * @param {import('./dom.js').Child} verdict
 */
export function experimentHead(report, about, verdict = null) {
  return masthead(report.kind, titleOf(report), about, [
    verdict,
    !report.complete && badge('doubt', 'incomplete'),
    badge('plain', counted(report.seeds.count, 'seed')),
  ]);
}

/** @param {string} path @param {import('../report').Estimate | undefined} estimate */
export function intervalText(path, estimate) {
  if (estimate?.low == null || estimate.high == null || estimate.low === estimate.high) return '';
  // An interval from few seeds can reach past what the figure can be.
  const high = isShare(path) ? Math.min(1, estimate.high) : estimate.high;
  return `${formatFigure(path, Math.max(0, estimate.low))} to ${formatFigure(path, high)}`;
}

/**
 * A mean above its 95% interval.
 * @param {string} path
 * @param {import('../report').Estimate | undefined} estimate
 */
export function estimateCell(path, estimate) {
  return [formatFigure(path, estimate?.mean), html('small', {}, intervalText(path, estimate))];
}

/**
 * A path that may break at its dots.
 * @param {string} path
 */
export function pathLabel(path) {
  return path.split(/(?<=\.)/).map((part) => [part, html('wbr')]);
}
