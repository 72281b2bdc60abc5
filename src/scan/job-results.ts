import { resolve } from 'node:path';
import type { TestResults } from '../session/test-results.ts';

/** Reads the `--results` files. The XML parser is imported only when needed. */
export async function readCiTestResults(paths: string[] | undefined, cwd: string): Promise<TestResults | undefined> {
  if (!paths?.length) return undefined;
  const { readTestReports } = await import('../sources/results/test-report.ts');
  return readTestReports(paths.map((path) => resolve(cwd, path)));
}
