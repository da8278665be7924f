// The report of `tune`: the best policy, and the front of trade-offs around it.
import { plotFrame } from './chart.js';
import { drawing, drawToFit, fill, html, svg } from './dom.js';
import { estimateCell, experimentHead, pathLabel } from './experiment.js';
import { counted, formatFigure, formatNumber, formatValue } from './format.js';
import { aside, badge, callout, folded, listing, section, table, tiles } from './parts.js';

/** @typedef {import('../report').TuneReport} TuneReport */
/** @typedef {import('../report').Candidate} Candidate */

/** In the order drawn, so that the ones that matter lie on top. */
const CANDIDATE_MARKS = {
  out: { name: 'ruled out', shape: 'm-4,-4l8,8m0,-8l-8,8' },
  other: { name: 'eligible', shape: 'm-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0' },
  front: { name: 'on the front', shape: 'm-5.5,0a5.5,5.5 0 1 0 11,0a5.5,5.5 0 1 0 -11,0' },
  best: { name: 'best', shape: 'm0,-9l9,9l-9,9l-9,-9z' },
};

/** @param {TuneReport} report @param {number} position */
function markOf({ candidates, front }, position) {
  const { status } = candidates[position];
  if (status === 'best') return 'best';
  if (front.includes(position)) return 'front';
  return status === 'eligible' ? 'other' : 'out';
}

/** @param {TuneReport} report @param {string} xPath @param {string} yPath */
function tradeOffPoints(report, xPath, yPath) {
  return report.candidates.flatMap(({ figures, set, status }, position) => {
    const [x, y] = [figures?.[xPath]?.mean, figures?.[yPath]?.mean];
    const settings = Object.entries(set).map(([path, value]) => `${path} = ${formatValue(value)}`);
    const point = { mark: markOf(report, position), number: report.front.indexOf(position) + 1 };
    return x == null || y == null
      ? []
      : [{ ...point, x, y, title: [status, ...settings].join('\n') }];
  });
}

/** @param {ReturnType<typeof tradeOffPoints>} points @param {import('./chart.js').Frame} frame */
function drawCandidates(points, frame) {
  /** @type {number[][]} */
  const numbered = [];
  const draw = (/** @type {(typeof points)[0]} */ point, /** @type {string} */ shape) => {
    const [x, y] = [frame.x.at(point.x), frame.y.at(point.y)];
    const hasRoom = point.number > 0 && numbered.every(([u, v]) => Math.hypot(u - x, v - y) > 16);
    if (hasRoom) numbered.push([x, y]);
    return [
      svg(
        'path',
        { d: `M${x},${y}${shape}`, class: `mark ${point.mark}` },
        svg('title', {}, point.title),
      ),
      hasRoom && svg('text', { x: x + 9, y: y - 7, class: 'halo strong' }, point.number),
    ];
  };
  return Object.entries(CANDIDATE_MARKS).map(([mark, { shape }]) =>
    points.filter((point) => point.mark === mark).map((point) => draw(point, shape)),
  );
}

/** @param {TuneReport} report @param {string} xPath @param {string} yPath */
function tradeOffChart(report, xPath, yPath) {
  const points = tradeOffPoints(report, xPath, yPath);
  const axis = (/** @type {string} */ path) => ({
    name: path,
    format: (/** @type {number} */ value) => formatFigure(path, value),
  });
  const title = `${yPath} against ${xPath}`;
  const plot = drawToFit(html('div', { class: 'plot' }), (width) => {
    const frame = plotFrame(
      width,
      320,
      axis(xPath),
      points.map(({ x }) => x),
      axis(yPath),
      points.map(({ y }) => y),
    );
    fill(
      plot,
      drawing(
        width,
        320,
        { role: 'img', 'aria-label': title },
        frame.grid,
        drawCandidates(points, frame),
      ),
    );
  });
  const key = Object.entries(CANDIDATE_MARKS)
    .reverse()
    .map(([mark, { name, shape }]) =>
      html(
        'span',
        {},
        drawing(20, 20, {}, svg('path', { d: `M10,10${shape}`, class: `mark ${mark}` })),
        name,
      ),
    );
  return html(
    'figure',
    { class: 'card' },
    html('figcaption', {}, title),
    plot,
    html('p', { class: 'legend' }, key),
  );
}

/** @param {TuneReport} report @param {Candidate[]} candidates */
function candidateTable({ vary, axes }, candidates) {
  const figures = Object.values(axes);
  const rows = candidates.map(({ set, status, reason, figures: own }, i) => [
    i + 1,
    ...vary.map(({ path }) => formatValue(set[path])),
    ...figures.map((path) => estimateCell(path, own?.[path])),
    [status === 'best' ? badge('good', status) : status, html('small', {}, reason)],
  ]);
  return table(
    ['', ...[...vary.map(({ path }) => path), ...figures].map(pathLabel), 'status'],
    rows,
  );
}

/** @param {TuneReport} report */
function bestSection({ best }) {
  if (!best)
    return callout('bad', 'No policy that was tried meets the limits and passes its check');
  return section(
    'The best policy, on fresh seeds',
    tiles(
      Object.entries(best.figures).map(([path, estimate]) => [path, estimateCell(path, estimate)]),
    ),
    listing(best.variant),
  );
}

/** @param {TuneReport} report */
export function tuneView(report) {
  const { objective, require: limits, candidates, axes, front } = report;
  const goal = `To ${objective.goal} ${objective.path}${limits.length > 0 ? `, with ${limits.join(' and ')}` : ''}.`;
  const charts = [
    tradeOffChart(report, axes.load, axes.success),
    tradeOffChart(report, axes.latency, axes.success),
  ];
  return [
    experimentHead(
      report,
      `${goal} It tried ${formatNumber(candidates.length)} of ${counted(report.grid_size, 'combination')}.`,
    ),
    bestSection(report),
    section(
      'The trade-off front',
      aside(
        'No other policy matches one on the front in success, latency and load, and beats it in one of them.',
      ),
      html('div', { class: 'cards' }, charts),
      front.length > 0 &&
        candidateTable(
          report,
          front.map((position) => candidates[position]),
        ),
      folded('Every policy that was tried', () => candidateTable(report, candidates)),
    ),
  ];
}
