// The playground's module must agree with the native program, to the bit.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { filesUnder, lessonsAmong } from '../../sim/web/bundle/lessons.js';
import { variantNames } from '../../sim/web/playground/edits.js';
import { launch, PLAYGROUND, retrysim, ROOT, simulateIn, withPage } from './support.js';

const browser = await launch();
after(() => browser.close());

const files = filesUnder(join(ROOT, 'scenarios'));
const cases = lessonsAmong(Object.keys(files), []).flatMap(({ path }) =>
  ['', ...variantNames(files[path])].map((variant) => ({ path, variant, text: files[path] })),
);

async function compare(jobs, options, figuresOf) {
  const results = await withPage(browser, PLAYGROUND, (page) => simulateIn(page, jobs));
  jobs.forEach(({ command, path, variant }, i) => {
    const args = [
      command,
      `scenarios/${path}`,
      ...(variant ? ['--variant', variant] : []),
      ...options,
    ];
    const native = figuresOf(JSON.parse(retrysim([...args, '--format', 'json'])));
    assert.ok(native, args.join(' '));
    assert.ok(results[i].output, `${args.join(' ')}: ${JSON.stringify(results[i].problems)}`);
    assert.deepEqual(figuresOf(JSON.parse(results[i].output)), native, args.join(' '));
  });
}

test('every scenario and variant has the native digest', () => {
  // The published results are long runs of what the other workloads already cover.
  const chosen = cases.filter(
    ({ path, text }) => !(path.startsWith('published/') && /^workload:/m.test(text)),
  );
  assert.ok(chosen.length > 100);
  const jobs = chosen.map((entry) => ({ ...entry, command: 'run', digest: true }));
  return compare(jobs, ['--digest'], ({ digest }) => digest);
});

test('a check of each lesson finds what the native one does', () => {
  const chosen = cases.filter(({ path, variant }) => path.startsWith('lessons/') && !variant);
  const jobs = chosen.map((entry) => ({ ...entry, command: 'check' }));
  return compare(jobs, [], ({ fewest_faults, outcomes, worst }) => ({
    fewest_faults,
    outcomes,
    worst,
  }));
});
