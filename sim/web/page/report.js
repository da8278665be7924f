// Picks the view for a report. For `--format html`, the files of this folder are joined into one
// module without their imports, so top-level names must differ, and nothing may run as it loads.
import { fill } from './dom.js';
import { capacityView } from './view-capacity.js';
import { checkView } from './view-check.js';
import { compareView } from './view-compare.js';
import { explainView } from './view-explain.js';
import { runView } from './view-run.js';
import { sweepView } from './view-sweep.js';
import { testView } from './view-test.js';
import { tuneView } from './view-tune.js';

/** @param {import('../report').Report} report */
function reportView(report) {
  switch (report.kind) {
    case 'run':
      return runView(report);
    case 'check':
      return checkView(report);
    case 'explain':
      return explainView(report);
    case 'test':
      return testView(report);
    case 'compare':
      return compareView(report);
    case 'sweep':
      return sweepView(report);
    case 'tune':
      return tuneView(report);
    case 'capacity':
      return capacityView(report);
  }
}

export function showEmbeddedReport() {
  const page = document.querySelector('main');
  const data = document.getElementById('report')?.textContent;
  if (page && data) fill(page, reportView(JSON.parse(data)));
}
