// Changes to a scenario's text that leave its comments and layout as they are.
import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  parse,
  parseDocument,
  stringify,
} from 'yaml';

/** @typedef {import('yaml').YAMLMap | import('yaml').YAMLSeq} Collection */
/** @typedef {Record<string, string | number>} Fault */

/**
 * Keys stay strings, so that a variant called `2` or `true` is found by that name.
 * @param {string} text
 */
function read(text) {
  return parseDocument(text, { stringKeys: true, merge: true });
}

/**
 * Inside a list, so that a string is quoted as it must be between brackets.
 * @param {unknown} value
 */
function inline(value) {
  const style = { collectionStyle: /** @type {const} */ ('flow'), flowCollectionPadding: false };
  return stringify([value], { ...style, lineWidth: 0, doubleQuotedAsJSON: true })
    .trimEnd()
    .slice(1, -1)
    .trim();
}

/** @param {unknown} item @returns {[number, number]} where it starts, and where its value ends */
function spanOf(item) {
  if (isPair(item)) return [spanOf(item.key)[0], spanOf(item.value ?? item.key)[1]];
  if (isCollection(item) && !item.flow) return [item.range?.[0] ?? 0, spanOf(item.items.at(-1))[1]];
  return isNode(item) && item.range ? [item.range[0], item.range[1]] : [0, 0];
}

/** @param {string} text @param {number} position */
function startOfLine(text, position) {
  return position === 0 ? 0 : text.lastIndexOf('\n', position - 1) + 1;
}

/**
 * The end of the line that holds the character before `position`.
 * @param {string} text
 * @param {number} position
 */
function endOfLine(text, position) {
  const end = text.indexOf('\n', position - 1);
  return end < 0 ? text.length : end;
}

/** @param {string} text @param {number} from @param {number} to @param {string} insert */
function splice(text, from, to, insert) {
  return text.slice(0, from) + insert + text.slice(to);
}

/**
 * Adds lines to a block collection, after one of its items.
 * @param {string} text
 * @param {Collection} into
 * @param {string[]} lines
 */
function addLines(text, into, lines, after = into.items.at(-1)) {
  const [start] = spanOf(into);
  const indent = ' '.repeat(start - startOfLine(text, start));
  const end = endOfLine(text, spanOf(after)[1]);
  return splice(text, end, end, lines.map((line) => `\n${indent}${line}`).join(''));
}

/** @param {string} text @param {Collection} into @param {string} item */
function addInFlow(text, into, item) {
  const last = into.items.at(-1);
  const end = last ? spanOf(last)[1] : spanOf(into)[0] + 1;
  return splice(text, end, end, last ? `, ${item}` : item);
}

/**
 * Sets a key of a mapping, whether or not it has that key.
 * @param {string} text
 * @param {import('yaml').YAMLMap} map
 * @param {string} key
 * @param {unknown} value
 */
function setKey(text, map, key, value) {
  const entry = `${key}: ${inline(value)}`;
  const keyed = (/** @type {string} */ name) =>
    map.items.find((pair) => isScalar(pair.key) && pair.key.value === name);
  const old = keyed(key);
  if (old) return splice(text, ...spanOf(old), entry);
  if (map.flow) return addInFlow(text, map, entry);
  if (Array.isArray(value)) {
    const lines = [`${key}:`, ...value.map((item) => `  - ${inline(item)}`)];
    return addLines(text, map, lines, keyed('services'));
  }
  return addLines(
    text,
    map,
    stringify({ [key]: value }, { lineWidth: 0 })
      .trimEnd()
      .split('\n'),
  );
}

/**
 * The mapping that gives the faults under this variant.
 * @param {import('yaml').Document} document
 * @param {string} variant
 */
function holderOfFaults(document, variant) {
  const sets = [document.getIn(['variants', variant, 'set']), document.get('set')];
  const holder = sets
    .map((set) => (isAlias(set) ? set.resolve(document) : set))
    .find((set) => isMap(set) && 'faults' in set.toJS(document));
  return /** @type {import('yaml').YAMLMap} */ (holder ?? document.contents);
}

/** @param {string} text @param {string} variant @param {Fault} fault */
export function withFault(text, variant, fault) {
  const document = read(text);
  const holder = holderOfFaults(document, variant);
  const list = holder.get('faults');
  if (isSeq(list))
    return list.flow
      ? addInFlow(text, list, inline(fault))
      : addLines(text, list, [`- ${inline(fault)}`]);
  return setKey(text, holder, 'faults', [holder.toJS(document).faults ?? [], fault].flat());
}

/** @param {string} text @param {string} variant @param {number} index in the list of faults */
export function withoutFault(text, variant, index) {
  const document = read(text);
  const holder = holderOfFaults(document, variant);
  const list = holder.get('faults');
  if (isSeq(list) && !list.flow && index < list.items.length && list.items.length > 1) {
    const [start, end] = spanOf(list.items[index]);
    const dash = text.lastIndexOf('-', start - 1);
    return splice(text, startOfLine(text, dash) - 1, endOfLine(text, end), '');
  }
  return setKey(
    text,
    holder,
    'faults',
    [holder.toJS(document).faults ?? []].flat().toSpliced(index, 1),
  );
}

/**
 * Null while the text is not YAML.
 * @param {string} text
 */
export function variantNames(text) {
  const document = read(text);
  if (document.errors.length > 0) return null;
  const variants = document.get('variants');
  return isMap(variants) ? variants.items.map(({ key }) => String(key)) : [];
}

/**
 * What a variant sets, as YAML under a comment.
 * @param {string} text
 * @param {string} variant
 */
export function changesIn(text, variant) {
  const set = read(text).getIn(['variants', variant, 'set']);
  if (!isMap(set)) return '';
  const lines = set.items.map((pair) => text.slice(...spanOf(pair)).trimEnd());
  return [`# The variant ${variant} sets:`, ...lines].join('\n');
}

/**
 * Adds a variant that is `variant` with further settings, under a name that is not taken.
 * @param {string} text
 * @param {string} variant
 * @param {{ path: string, value: string }[]} settings
 */
export function withVariant(text, variant, settings) {
  const document = read(text);
  const taken = variantNames(text) ?? [];
  let name = 'fixed';
  for (let number = 2; taken.includes(name); number++) name = `fixed-${number}`;
  const set = { ...(variant ? document.toJS().variants[variant]?.set : {}) };
  for (const { path, value } of settings) {
    // Settings apply in order, so one that is given again has to move to the end.
    delete set[path];
    set[path] = parse(value);
  }
  const variants = document.get('variants');
  const root = /** @type {import('yaml').YAMLMap} */ (document.contents);
  const edited = isMap(variants)
    ? setKey(text, variants, name, { set })
    : setKey(text, root, 'variants', { [name]: { set } });
  return { name, text: edited };
}
