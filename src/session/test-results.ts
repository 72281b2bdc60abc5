/** `job`: the test step of a CI job, which runs tests that the agent could edit. `harness`: a benchmark's hidden tests. */
export const RESULT_ORIGINS = ['job', 'harness'] as const;

/** What tests outside a run said of its work. */
export interface TestResults {
  from: (typeof RESULT_ORIGINS)[number];
  passed: boolean;
  /** Those that hold failures come first. */
  files: string[];
  /** How many tests ran, and how many of them failed. Null where the files do not say. */
  tests: number | null;
  failed: number | null;
}
