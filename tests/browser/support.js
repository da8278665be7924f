// Starting Chromium and retrysim, and opening pages from disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { filesUnder, lessonsAmong } from '../../sim/web/bundle/lessons.js';
import { variantNames } from '../../sim/web/playground/edits.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PLAYGROUND = pathToFileURL(join(ROOT, 'build/playground.html')).href;
export const ORDER_42 = 'scenarios/lessons/order-42.yaml';

export const HOSTILE_NAMES = [
  '</script><img src=x onerror=alert(1)>',
  `it's "quoted"; a#35;b`,
  '注文 заказ طلب',
  '<!--<script>',
  'wrap: %%{init}%% $$x$$ <br> &amp;',
  '__proto__',
];

/** A client whose first reply from `name` is lost. Its effect has that name too. */
export function scenarioWith(name) {
  return JSON.stringify({
    name,
    about: name,
    services: {
      [`${name}!`]: { steps: [{ call: name, timeout: '500ms', attempts: 2 }] },
      [name]: { steps: [{ work: '20ms' }, { commit: name }] },
    },
    faults: [{ kind: 'drop_response', at: name, nth: 1 }],
  });
}

/** Each scenario that the playground offers, as written and under each variant. */
export function builtInCases() {
  const files = filesUnder(join(ROOT, 'scenarios'));
  return lessonsAmong(Object.keys(files), []).flatMap(({ path }) =>
    ['', ...variantNames(files[path])].map((variant) => ({ path, variant, text: files[path] })),
  );
}

export function argumentsOf({ path, variant }) {
  return [`scenarios/${path}`, ...(variant ? ['--variant', variant] : [])];
}

/** What the native program prints. */
export function retrysim(args, input) {
  const program = process.env.RETRYSIM ?? join(ROOT, 'build/retrysim');
  const done = spawnSync(program, args, { cwd: ROOT, input, encoding: 'utf8', maxBuffer: 1 << 28 });
  assert.ok([0, 1, 3].includes(done.status), `retrysim ${args.join(' ')}: ${done.stderr}`);
  return done.stdout;
}

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const paths = ['chromium', 'chromium-browser'].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = paths.find(existsSync);
  assert.ok(executablePath, 'there is no chromium on PATH');
  return chromium.launch({ executablePath, args: ['--disable-quic'] });
}

/** Runs `use` on a page, and fails if that page logs an error, opens an alert or asks for anything. */
export async function withPage(browser, address, use, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const troubles = [];
  context.on(
    'console',
    (entry) => ['error', 'warning'].includes(entry.type()) && troubles.push(entry.text()),
  );
  context.on('weberror', (error) => troubles.push(error.error().stack));
  context.on('dialog', (dialog) => troubles.push('an alert') && dialog.dismiss());
  context.on('request', (request) => {
    const isOwn =
      request.url().split('#')[0] === address.split('#')[0] || request.url().startsWith('blob:');
    if (!isOwn) troubles.push(`a request for ${request.url()}`);
  });
  try {
    const page = await context.newPage();
    await page.goto(address);
    return await use(page);
  } finally {
    await context.close();
    assert.deepEqual(troubles, []);
  }
}

/** The same, on the HTML report of a command. */
export async function withReport(browser, args, use, { input, ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'retrysim-'));
  try {
    const file = join(folder, 'report.html');
    writeFileSync(file, retrysim([...args, '--format', 'html'], input));
    return await withPage(browser, pathToFileURL(file).href, use, options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Does jobs in the worker and the module that an open playground carries, and times each. */
export function simulateIn(page, jobs) {
  return page.evaluate(async (all) => {
    const {
      wasm,
      worker: script,
      files,
    } = JSON.parse(document.getElementById('assets').textContent);
    const worker = new Worker(URL.createObjectURL(new Blob([script])));
    worker.postMessage({ wasm: Uint8Array.from(atob(wasm), (c) => c.charCodeAt(0)), files });
    const results = [];
    for (const job of all) {
      const start = performance.now();
      worker.postMessage(job);
      const result = await new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => data.result && resolve(data.result);
        worker.onerror = ({ message }) => reject(new Error(`${job.path}: ${message}`));
      });
      results.push({ ...result, seconds: (performance.now() - start) / 1000 });
    }
    worker.terminate();
    return results;
  }, jobs);
}
