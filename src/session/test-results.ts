/** `job`: a CI job's test step, whose tests the agent could have edited. `harness`: a benchmark's hidden tests. */
export const TEST_RESULT_ORIGINS = ['job', 'harness'] as const;

/** The results of tests that were run outside the session. */
export interface TestResults {
  from: (typeof TEST_RESULT_ORIGINS)[number];
  passed: boolean;
  /** Files with failures come first. */
  files: string[];
  /** How many tests ran and how many failed. Null if the files do not say. */
  tests: number | null;
  failed: number | null;
}
