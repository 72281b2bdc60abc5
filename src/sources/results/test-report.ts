import { statSync } from 'node:fs';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { asNumber, asObject, asObjects, isObject, parseJson } from '../../base/json.ts';
import { total } from '../../base/numbers.ts';
import type { TestResults } from '../../session/test-results.ts';
import { listFolderPaths } from '../folders.ts';
import { decodeUtf8, readFileBytes } from '../text-file.ts';
import { type PassFailCounts, parseJunitCounts } from './junit.ts';

function parseCtrfCounts(text: string): PassFailCounts {
  const report = parseJson(text);
  if (report === undefined) throw new UserError('neither JUnit XML nor valid JSON');
  const { summary, tests } = asObject(asObject(report).results);
  if (!isObject(summary) && !Array.isArray(tests)) throw new UserError('JSON that is not a CTRF report');
  const count = (status: string): number =>
    Math.max(
      asNumber(asObject(summary)[status]) ?? 0,
      asObjects(tests).filter((test) => test.status === status).length,
    );
  return { passed: count('passed'), failed: count('failed') };
}

function readReportCounts(file: string): PassFailCounts {
  const text = decodeUtf8(readFileBytes(file)).trimStart();
  if (text === '') throw new UserError('the file is empty');
  return text.startsWith('<') ? parseJunitCounts(text) : parseCtrfCounts(text);
}

function withPathInErrors<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new UserError(`--results ${path}: ${errorMessageOf(error)}`);
  }
}

/** Reads one report or a folder of them. Maven and Gradle write one per class, and some have no test that ran. */
function readReportsAtPath(path: string): (PassFailCounts & { file: string })[] {
  const files = withPathInErrors(path, () => statSync(path).isDirectory())
    ? listFolderPaths(path, /^(?!failsafe-summary).*\.xml$|ctrf.*\.json$/)
    : [path];
  const reports = files.map((file) => ({ file, ...withPathInErrors(file, () => readReportCounts(file)) }));
  if (reports.every(({ passed, failed }) => passed + failed === 0))
    throw new UserError(`--results ${path}: no test ran, so it shows nothing about the work`);
  return reports;
}

/** Adds up the JUnit or CTRF reports of a job's test step. Throws if a path has no test that ran. */
export function readTestReports(paths: string[]): TestResults {
  const reports = [...new Set(paths)]
    .flatMap(readReportsAtPath)
    .sort((a, b) => Math.sign(b.failed) - Math.sign(a.failed));
  const failed = total(reports.map((report) => report.failed));
  const tests = failed + total(reports.map((report) => report.passed));
  return { from: 'job', passed: failed === 0, files: reports.map(({ file }) => file), tests, failed };
}
