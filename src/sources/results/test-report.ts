import { statSync } from 'node:fs';
import { causeOf, UserError } from '../../base/errors.ts';
import { asNumber, asObject, asObjects, isObject, parseJson } from '../../base/json.ts';
import { total } from '../../base/numbers.ts';
import type { TestResults } from '../../session/test-results.ts';
import { pathsIn } from '../folders.ts';
import { decodeText, readBytes } from '../text-file.ts';
import { junitCounts, type ReportCounts } from './junit.ts';

function ctrfCounts(text: string): ReportCounts {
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

function countsIn(file: string): ReportCounts {
  const text = decodeText(readBytes(file)).trimStart();
  if (text === '') throw new UserError('the file is empty');
  return text.startsWith('<') ? junitCounts(text) : ctrfCounts(text);
}

function withPathInErrors<Value>(path: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new UserError(`--results ${path}: ${causeOf(error)}`);
  }
}

/** Maven and Gradle write a folder with one file per class, and some of those files have no test that ran. */
function reportsAt(path: string): (ReportCounts & { file: string })[] {
  const files = withPathInErrors(path, () => statSync(path).isDirectory())
    ? pathsIn(path, /^(?!failsafe-summary).*\.xml$|ctrf.*\.json$/)
    : [path];
  const reports = files.map((file) => ({ file, ...withPathInErrors(file, () => countsIn(file)) }));
  if (reports.every(({ passed, failed }) => passed + failed === 0))
    throw new UserError(`--results ${path}: no test ran, so it shows nothing about the work`);
  return reports;
}

/** Adds up the JUnit or CTRF reports of a job's test step. Throws if a path has no test that ran. */
export function readTestReports(paths: string[]): TestResults {
  const reports = [...new Set(paths)].flatMap(reportsAt).sort((a, b) => Math.sign(b.failed) - Math.sign(a.failed));
  const failed = total(reports.map((report) => report.failed));
  const tests = failed + total(reports.map((report) => report.passed));
  return { from: 'job', passed: failed === 0, files: reports.map(({ file }) => file), tests, failed };
}
