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
  const placed = points
    .map((point) => ({ ...point, x: frame.x.at(point.x), y: frame.y.at(point.y) }))
    .filter(
      ({ x, y }) =>
        x >= frame.left - 1 && x <= frame.right + 1 && y >= frame.top - 1 && y <= frame.bottom + 1,
    );
  const front = placed.filter(({ number }) => number > 0);
  // In a crowd, a number could pass for a neighbour's.
  const numbered = front.filter((point) =>
    front.every(
      (other) => other === point || Math.hypot(other.x - point.x, other.y - point.y) > 24,
    ),
  );
  return [
    Object.entries(CANDIDATE_MARKS).map(([mark, { shape }]) =>
      placed
        .filter((point) => point.mark === mark)
        .map(({ x, y, title }) =>
          svg('path', { d: `M${x},${y}${shape}`, class: `mark ${mark}` }, svg('title', {}, title)),
        ),
    ),
    numbered.map(({ x, y, number }) => svg('text', { x, y: y - 11, class: 'halo middle' }, number)),
  ];
}

/** @param {TuneReport} report @param {string} xPath @param {string} yPath */
function tradeOffChart(report, xPath, yPath) {
  const points = tradeOffPoints(report, xPath, yPath);
  const axis = (/** @type {string} */ path) => ({
    name: path === xPath ? path : undefined,
    format: (/** @type {number} */ value) => formatFigure(path, value),
  });
  const safe = points.filter(({ mark }) => mark !== 'out');
  const framed = safe.length > 1 ? safe : points;
  const title = `${yPath} against ${xPath}`;
  const plot = drawToFit(html('div', { class: 'plot' }), (width) => {
    const frame = plotFrame(
      width,
      320,
      axis(xPath),
      framed.map(({ x }) => x),
      axis(yPath),
      framed.map(({ y }) => y),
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
        'No other policy matches one on the front in success, latency and load, and beats it in one of them. The charts leave out ruled-out policies that lie far from it.',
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
