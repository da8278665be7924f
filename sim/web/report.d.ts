// The parts of the JSON reports that the pages read. docs/reports.md says what each field means.

type ByName<T> = Record<string, T>;
type Figure = number | null;

export interface TimelineEvent {
  kind: string;
  time_ms: number;
  request?: number;
  parent?: number;
  call?: number;
  attempt?: number;
  lookup?: boolean;
  service?: string;
  endpoint?: string;
  peer?: string;
  result?: string;
  outcome?: string;
  status?: number;
  reason?: string;
  invariant?: string;
  effect?: string;
  label?: string;
  number?: number;
  key?: number;
  duration_ms?: Figure;
  limit_ms?: number;
  remaining_ms?: number;
  happened?: string;
  tone?: string;
  knows?: string;
  truth?: string;
}

export interface Phase {
  name: string;
  depth: number;
  used_ms: Figure;
  budget_ms: Figure;
  attempts?: number;
  status: string;
  over_budget: boolean;
  fallback: { label: string | null; silent: boolean } | null;
}

export interface Timeline {
  operation: number;
  client: string;
  services: string[];
  started_ms: number;
  events: TimelineEvent[];
  omitted_events: number;
  phases: Phase[];
  stories: { invariant: string; title: string; story: string; fix: string }[];
}

export interface Expectation {
  path: string;
  expected: unknown;
  actual: unknown;
  holds: boolean;
  written: boolean;
}

interface Subject {
  scenario: string;
  about?: string | null;
  variant?: string | null;
  passed: boolean;
}

interface Judged extends Subject {
  seed: string;
  violations: string[];
  invariants: ByName<string>;
  expectations: Expectation[];
}

export interface Served {
  operations: ByName<number>;
  success_rate: Figure;
  latency_ms: ByName<Figure>;
}

export type Bins = [from: number, to: number, count: number][];

export interface RunReport extends Judged, Served {
  kind: 'run';
  digest?: string;
  stopped: { message: string } | null;
  violation_details: ByName<{ operations: number }>;
  effects: ByName<{ committed: number; standing: number; duplicates: number; ids?: number[] }>;
  faults: { kind: string; at: string; fired: number; required: boolean }[];
  outcome?: string;
  elapsed_ms?: Figure;
  confirmed?: string | null;
  timeline?: Timeline | null;
  series?: Series;
}

interface Series {
  step_ms: number;
  offered: number[];
  goodput: number[];
  requests: number[];
  retries: number[];
  queue: number[];
  latency_ms: Figure[];
}

export interface LoadReport extends RunReport {
  series: Series;
  windows: ByName<Served & { start_ms: number; end_ms: Figure }>;
  services: ByName<{
    requests: number;
    amplification: Figure;
    rejected: number;
    work_ms: number;
    wasted_work_ms: number;
    longest_queue: number;
    latency_ms: ByName<Figure>;
  }>;
  recovery: { recovered: boolean; fault_end_ms: number; after_ms: Figure } | null;
  latency_bins: { all: Bins; success: Bins };
  fault_periods: { kind: string; at: string; start_ms: number; end_ms: Figure }[];
}

export interface Counterexample {
  placements: string[];
  smallest: boolean;
  yaml: string;
  run: RunReport;
}

export interface Fix {
  fixes: string[];
  remaining: string[];
  set: { path: string; value: string }[];
  remedies: { about: string }[];
  variant: string;
}

export interface CheckReport extends Judged {
  kind: 'check';
  complete: boolean;
  max_faults: number | 'all';
  outcomes: string[];
  worst: { elapsed_ms: Figure; requests: ByName<Figure>; standing: ByName<Figure> };
  reach: {
    search: 'exhaustive' | 'random';
    kinds: string[];
    at: string[] | null;
    seeds: number;
    states: number;
    runs: number;
    completed_faults: number | 'all' | null;
    stopped: string | null;
  };
  counterexamples: ByName<Counterexample>;
  fix: Fix | null;
}

export interface ExplainReport extends Omit<Subject, 'passed'> {
  kind: 'explain';
  worst: { elapsed_ms: Figure; requests: ByName<Figure> };
  calls: {
    service: string;
    step: string;
    attempts: Figure;
    requests: Figure;
    attempt_ms: Figure;
    elapsed_ms: Figure;
  }[];
  findings: { kind: string; message: string; advice: string; path: string; line: number }[];
}

export interface TestCase {
  file: string;
  variant: string | null;
  status: 'passed' | 'failed' | 'error' | 'stopped';
  checked?: boolean;
  seed?: string;
  seeds?: number;
  failed_seeds?: number;
  message?: string;
  misses?: Expectation[];
  faults?: RunReport['faults'];
  stories?: ByName<{ story: string; fix: string | null; placements: string[] | null }>;
  grading?: { taken?: string[]; ignored?: string[] };
}

export interface TestReport {
  kind: 'test';
  interrupted: boolean;
  rubric: string | null;
  counts: { passed: number; failed: number };
  cases: TestCase[];
}

export interface Estimate {
  mean: Figure;
  low: Figure;
  high: Figure;
}

export interface Metric {
  path: string;
  better: 'higher' | 'lower' | null;
}

export interface Experiment extends Subject {
  complete: boolean;
  seeds: { first: string; count: number };
  metrics: Metric[];
}

export interface Compared {
  name: string;
  figures: ByName<Estimate>;
  differences?: ByName<Estimate & { relative: Figure; verdict: string }>;
  violations: ByName<number>;
  check?: { violations: string[] };
}

export interface CompareReport extends Experiment {
  kind: 'compare';
  summary: string[];
  subjects: Compared[];
  gates: { condition: string; subject: string; result: string; reason: string }[];
}

export interface Cell {
  index: number;
  set: ByName<unknown>;
  figures?: ByName<Estimate>;
  violations?: ByName<number>;
  stopped?: number;
  error?: string;
}

export interface SweepReport extends Experiment {
  kind: 'sweep';
  vary: { path: string; values: unknown[] }[];
  cells: Cell[];
}

export interface Candidate extends Cell {
  status: string;
  reason?: string | null;
}

export interface TuneReport extends Experiment {
  kind: 'tune';
  objective: { path: string; goal: string };
  require: string[];
  vary: { path: string }[];
  grid_size: number;
  candidates: Candidate[];
  axes: { success: string; latency: string; load: string };
  front: number[];
  best: { variant: string; figures: ByName<Estimate> } | null;
}

export interface CapacityReport extends Experiment {
  kind: 'capacity';
  summary: string[];
  rate_per_s: number;
  recovers_at_per_s: Figure;
  fails_at_per_s: Figure;
  trials: { rate_per_s: number; recovered: number; slowest_recovery_ms: Figure }[];
}

export type Report =
  | RunReport
  | CheckReport
  | ExplainReport
  | TestReport
  | CompareReport
  | SweepReport
  | TuneReport
  | CapacityReport;
