// The report of `sweep`: a heat map of any figure over any two of the settings.
import { fill, html } from './dom.js';
import { experimentHead, intervalText, pathLabel } from './experiment.js';
import { counted, formatFigure, formatValue } from './format.js';
import { aside, chooser } from './parts.js';
import { extent } from './scale.js';

/** @typedef {import('../report').SweepReport} SweepReport */
/** @typedef {import('../report').Cell} Cell */
/** @typedef {import('./dom.js').Child} Child */

/** Past this many columns, cells are too narrow for their figures. */
const MOST_WORDED_COLUMNS = 24;

/**
 * One figure's colours, the same over the whole sweep.
 * @param {Cell[]} cells
 * @param {string} path
 */
function heatOf(cells, path) {
  const [low, high] = extent(cells.map((cell) => cell.figures?.[path]?.mean ?? NaN));
  return { path, low, high };
}

/** @param {Cell | undefined} cell @param {ReturnType<typeof heatOf>} heat */
function heatCell(cell, { path, low, high }) {
  if (!cell?.figures)
    return html('td', { class: 'void', title: cell?.error ?? 'not run' }, cell ? 'invalid' : '');
  const estimate = cell.figures[path];
  const share = estimate?.mean == null ? null : (estimate.mean - low) / (high - low || 1);
  const violated = Object.keys(cell.violations ?? {});
  const title = [
    ...Object.entries(cell.set).map(([setting, value]) => `${setting} = ${formatValue(value)}`),
    `${path}: ${formatFigure(path, estimate?.mean)}`,
    intervalText(path, estimate),
    violated.length > 0 && `violates ${violated.join(', ')}`,
  ];
  return html(
    'td',
    {
      class: share == null ? 'void' : share > 0.62 ? 'deep' : null,
      style: `--share:${(share ?? 0) * 100}%`,
      title: title.filter(Boolean).join('\n'),
    },
    html('span', {}, formatFigure(path, estimate?.mean)),
    violated.length > 0 && ' ✕',
    Boolean(cell.stopped) && ' ?',
  );
}

/**
 * @param {string} caption
 * @param {unknown[]} rows
 * @param {Child[]} columns
 * @param {(row: number, column: number) => Node} cellAt
 */
function heatTable(caption, rows, columns, cellAt) {
  const heads = html(
    'tr',
    {},
    html('th'),
    columns.map((name) => html('th', { scope: 'col' }, name)),
  );
  const body = rows.map((value, row) =>
    html(
      'tr',
      {},
      html('th', { scope: 'row' }, formatValue(value)),
      columns.map((_, column) => cellAt(row, column)),
    ),
  );
  const style = columns.length > MOST_WORDED_COLUMNS ? 'heat dense' : 'heat';
  const whole = html('table', { class: style }, html('thead', {}, heads), html('tbody', {}, body));
  return [aside(caption), html('div', { class: 'scrolls', tabindex: 0 }, whole)];
}

/**
 * With one setting there is room for every figure, each with colours of its own.
 * @param {SweepReport} report
 */
function singleAxisMap({ vary: [axis], cells, metrics }) {
  const byIndex = new Map(cells.map((cell) => [cell.index, cell]));
  const heats = metrics.map(({ path }) => heatOf(cells, path));
  const names = metrics.map(({ path }) => pathLabel(path));
  return heatTable(axis ? `Down: ${axis.path}.` : '', axis?.values ?? [''], names, (row, column) =>
    heatCell(byIndex.get(row), heats[column]),
  );
}

/**
 * @typedef {{ metric: number, down: number, across: number, fixed: number[] }} Slice which part of
 *   the grid is shown
 */

/** @param {SweepReport} report @param {Slice} slice */
function sliceMap({ vary, cells, metrics }, { metric, down, across, fixed }) {
  const byIndex = new Map(cells.map((cell) => [cell.index, cell]));
  const { path, better } = metrics[metric];
  const heat = heatOf(cells, path);
  const cellAt = (/** @type {number} */ row, /** @type {number} */ column) => {
    const place = fixed.with(down, row).with(across, column);
    const index = place.reduce(
      (sum, position, axis) => sum * vary[axis].values.length + position,
      0,
    );
    return heatCell(byIndex.get(index), heat);
  };
  const ramp = html(
    'span',
    {},
    formatFigure(path, heat.low),
    html('i', { class: 'ramp' }),
    formatFigure(path, heat.high),
  );
  return [
    heatTable(
      `Down: ${vary[down].path}. Across: ${vary[across].path}.`,
      vary[down].values,
      vary[across].values.map(formatValue),
      cellAt,
    ),
    html('p', { class: 'legend' }, ramp, better && `${better} is better`),
  ];
}

/** @param {SweepReport} report */
function sliceExplorer(report) {
  const paths = report.vary.map(({ path }) => path);
  /** @type {Slice} */
  const slice = { metric: 0, down: 0, across: 1, fixed: paths.map(() => 0) };
  const [map, rest] = [html('div'), html('span', { class: 'choosers' })];
  const draw = () => fill(map, sliceMap(report, slice));
  const offerRest = () =>
    fill(
      rest,
      report.vary.map(
        ({ path, values }, axis) =>
          axis !== slice.down &&
          axis !== slice.across &&
          chooser(path, values.map(formatValue), slice.fixed[axis], (position) => {
            slice.fixed[axis] = position;
            draw();
          }),
      ),
    );
  const pairs = paths.flatMap((_, down) =>
    paths.map((_, across) => ({ down, across })).slice(down + 1),
  );
  const choose = (/** @type {Partial<Slice>} */ change) => {
    Object.assign(slice, change);
    offerRest();
    draw();
  };
  choose({});
  const choosers = [
    chooser(
      'Figure',
      report.metrics.map(({ path }) => path),
      0,
      (metric) => choose({ metric }),
    ),
    pairs.length > 1 &&
      chooser(
        'Axes',
        pairs.map(({ down, across }) => `${paths[down]} × ${paths[across]}`),
        0,
        (i) => choose(pairs[i]),
      ),
  ];
  return [html('p', { class: 'choosers' }, choosers, rest), map];
}

/** @param {SweepReport} report */
export function sweepView(report) {
  return [
    experimentHead(
      report,
      `${counted(report.cells.length, 'combination')} of ${counted(report.vary.length, 'setting')}.`,
    ),
    html(
      'div',
      { class: 'card' },
      report.vary.length < 2 ? singleAxisMap(report) : sliceExplorer(report),
    ),
    aside(
      'Each cell is a mean over the seeds. ✕ marks one that violated an invariant, and ? one in which a run stopped at a limit.',
    ),
  ];
}
