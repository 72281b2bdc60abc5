import { resolve } from 'node:path';
import type { TestResults } from '../session/test-results.ts';

/** Reads what `--results` names. The XML parser is loaded only then. */
export async function readJobResults(paths: string[] | undefined, cwd: string): Promise<TestResults | undefined> {
  if (!paths?.length) return undefined;
  const { readTestReports } = await import('../sources/results/test-report.ts');
  return readTestReports(paths.map((path) => resolve(cwd, path)));
}
