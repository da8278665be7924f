// Usage: node time.js run|check FILE [TIMES]
// Prints the seconds that the built playground takes in Chromium, one line for each time.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { launch, PLAYGROUND, simulateIn, withPage } from './support.js';

const [command, file, times = '3'] = process.argv.slice(2);
const job = { command, path: basename(file), text: readFileSync(file, 'utf8') };
const browser = await launch();
try {
  const jobs = Array(Number(times)).fill(job);
  for (const result of await withPage(browser, PLAYGROUND, (page) => simulateIn(page, jobs))) {
    if (result.output == null) throw new Error(result.problems.map(({ text }) => text).join('\n'));
    console.log(result.seconds.toFixed(4));
  }
} finally {
  await browser.close();
}
