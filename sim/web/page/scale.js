// Scales from figures to positions, with round ticks.

/** @typedef {{ at: (value: number) => number, ticks: number[] }} Scale */

/**
 * The least and the greatest, of any number of values.
 * @param {number[]} values
 */
export function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 0];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

/** @param {number} rough */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

/**
 * Maps `values` onto `from`..`to`, widened to round figures unless `tight`.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @param {number} tickCount
 * @returns {Scale}
 */
export function linearScale(values, from, to, tickCount, tight = false) {
  let [low, high] = extent(values);
  if (high - low <= Math.abs(high) * 1e-9) [low, high] = low === 0 ? [0, 1] : extent([0, low]);
  const step = roundStep((high - low) / Math.max(1, tickCount));
  if (!tight) [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return {
    at: (value) => from + ((value - low) / (high - low)) * (to - from),
    ticks: Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12))),
  };
}

/**
 * Whole powers of ten around the positive `values`. Anything smaller sits at `from`.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @param {number} tickCount
 * @returns {Scale}
 */
export function logScale(values, from, to, tickCount) {
  const [least, most] = extent(values.map(Math.log10));
  const low = Math.floor(least);
  const decades = Math.max(1, Math.ceil(most) - low);
  const stride = Math.ceil(decades / Math.max(1, tickCount));
  return {
    at: (value) => from + (Math.max(0, Math.log10(value) - low) / decades) * (to - from),
    ticks: Array.from(
      { length: Math.floor(decades / stride) + 1 },
      (_, i) => 10 ** (low + i * stride),
    ),
  };
}
