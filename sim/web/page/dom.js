// Making elements. Strings always become text nodes, so nothing in a report can be read as markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {Child[]} Children */
/**
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>}
 *   Attributes
 */

/** @param {Element} element @param {Child} child */
function appendChild(element, child) {
  if (Array.isArray(child)) for (const item of child) appendChild(element, item);
  else if (child instanceof Node) element.append(child);
  else if (child !== false && child != null) element.append(String(child));
}

/**
 * Replaces what an element holds.
 * @template {Element} E
 * @param {E} element
 * @param {Children} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  appendChild(element, children);
  return element;
}

/**
 * A function under a name such as `onclick` listens for that event.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? '' : String(value));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(configure(document.createElement(tag), attributes), children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fill(configure(element, attributes), children);
}

/** Drawings are measured in sixteenths of the text size, so that they grow with it. */
export function pixelsPerUnit() {
  return parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
}

/**
 * @param {number} width
 * @param {number} height
 * @param {Attributes} attributes
 * @param {Children} children
 */
export function drawing(width, height, attributes, ...children) {
  const size = (/** @type {number} */ units) => `calc(${units / 16}rem * var(--zoom, 1))`;
  const style = `width:${size(width)};height:${size(height)}`;
  return svg('svg', { viewBox: `0 0 ${width} ${height}`, style, ...attributes }, children);
}

/**
 * Calls `draw` once the element is laid out, and again whenever its width changes.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {(width: number) => void} draw
 */
export function drawToFit(element, draw) {
  let drawnAt = 0;
  const redraw = () => {
    const width = Math.floor(element.clientWidth / pixelsPerUnit());
    if (width === 0 || width === drawnAt) return;
    drawnAt = width;
    draw(width);
  };
  queueMicrotask(redraw);
  // Drawing resizes the element, which an observer may not do within its own callback.
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(element);
  return element;
}

/** @param {[number, number][]} points */
export function pointList(points) {
  return points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(' ');
}
