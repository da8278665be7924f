// Mermaid itself must accept what `--format mermaid` writes, and show names as they were written.
import assert from 'node:assert/strict';

import { join } from 'node:path';
import { after, test } from 'node:test';
import {
  argumentsOf,
  builtInCases,
  HOSTILE_NAMES,
  launch,
  ORDER_42,
  retrysim,
  ROOT,
  scenarioWith,
  withPage,
} from './support.js';

const browser = await launch();
after(() => browser.close());

const diagramOf = (args, input) => retrysim([...args, '--format', 'mermaid'], input);

/** The texts that Mermaid draws for each diagram. */
function render(diagrams) {
  return withPage(browser, 'about:blank', async (page) => {
    await page.addScriptTag({
      path: join(ROOT, 'tests/browser/node_modules/mermaid/dist/mermaid.min.js'),
    });
    return page.evaluate(async (sources) => {
      const drawn = [];
      for (const [i, source] of sources.entries()) {
        const { svg } = await window.mermaid.render(`diagram${i}`, source);
        const picture = new DOMParser().parseFromString(svg, 'text/html');
        drawn.push(Array.from(picture.querySelectorAll('text'), (text) => text.textContent));
      }
      return drawn;
    }, diagrams);
  });
}

test('order-42 shows the lost reply and both orders', async () => {
  const source = diagramOf(['run', ORDER_42]);
  assert.match(source, /^ +s1--xs0: \[20 ms\] ok \(lost\)$/m);
  assert.match(source, /^ +s0->>s1: \[500 ms\] attempt 2/m);
  const [texts] = await render([source]);
  for (const words of [/order 42/, /order 43/, /no_duplicate_effects/])
    assert.match(texts.join(' '), words);
});

test('every lesson and incident is drawn', async () => {
  const cases = builtInCases().filter(
    ({ path, variant }) => /^(lessons|incidents)/.test(path) && !variant,
  );
  const drawn = await render(cases.map((entry) => diagramOf(['run', ...argumentsOf(entry)])));
  drawn.forEach((texts, i) => assert.ok(texts.length > 4, cases[i].path));
});

test('a check is drawn as its counterexample, or says that it has none', async () => {
  const [found, clean] = await render(
    [[], ['--variant', 'with-key']].map((more) => diagramOf(['check', ORDER_42, ...more])),
  );
  assert.match(found.join(' '), /VIOLATED no_duplicate_effects/);
  assert.match(clean.join(' '), /no counterexample/);
});

test('a workload with no violation is drawn as a chart', async () => {
  const [texts] = await render([diagramOf(['run', 'scenarios/lessons/retry-storm.yaml'])]);
  assert.ok(texts.includes('per second') && texts.includes('seconds'));
});

test('a long operation is cut to a size that Mermaid accepts', async () => {
  const input = 'services: {a: {steps: [{call: b, repeat: 900}]}, b: {steps: [{work: 1ms}]}}';
  const [texts] = await render([diagramOf(['run', '-'], input)]);
  assert.match(texts.join(' '), /later events left out/);
});

test('names stay text', async () => {
  const drawn = await render(
    HOSTILE_NAMES.map((name) => diagramOf(['run', '-'], scenarioWith(name))),
  );
  HOSTILE_NAMES.forEach((name, i) => assert.ok(drawn[i].includes(name), `${name} in ${drawn[i]}`));
});
