import { basename, dirname, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import type { TestResults } from '../../session/test-results.ts';
import { pathsIn } from '../folders.ts';
import { damagedGradeError, folderAndParents, harnessResults, readJsonIfPresent } from './grade-files.ts';

/** Such as `django__django-11179`. */
const INSTANCE_ID = /^[\w.-]{1,100}?__[\w.-]{1,100}?-\d+(?=$|\.)/;
const FOLDERS_SEARCHED = 5;

/** The SWE-bench instance id in the log's file name or folder name. */
export function instanceOf(path: string): string | null {
  return [path, dirname(path)].map((each) => INSTANCE_ID.exec(basename(each))?.[0]).find(Boolean) ?? null;
}

function reportGrade(file: string, id: string): TestResults | null {
  const content = readJsonIfPresent(file);
  if (content === null) throw damagedGradeError(file);
  const report = asObject(asObject(content)[id] ?? content);
  if (typeof report.resolved !== 'boolean') return null;
  const groups = ['FAIL_TO_PASS', 'PASS_TO_PASS'].map((name) => asObject(asObject(report.tests_status)[name]));
  const [passed = 0, failed = 0] = ['success', 'failure'].map(
    (key) => groups.flatMap((group) => group[key] ?? []).length,
  );
  return passed + failed > 0
    ? harnessResults(file, report.resolved, passed + failed, failed)
    : harnessResults(file, report.resolved);
}

function summaryGrade(file: string, summary: JsonObject, id: string): TestResults | null {
  const isListedIn = (...keys: string[]): boolean => keys.some((key) => [summary[key]].flat().includes(id));
  if (isListedIn('resolved', 'resolved_ids')) return harnessResults(file, true);
  // A published run lists only the instances that passed and those with no logs.
  const hasFailed =
    'resolved_ids' in summary ? isListedIn('unresolved_ids', 'empty_patch_ids', 'error_ids') : !isListedIn('no_logs');
  return hasFailed ? harnessResults(file, false) : null;
}

/** Finds the grades of SWE-bench runs. Grading is a separate step, so the grades are in folders above the logs. */
export class SweBenchGrades {
  private readonly summaries: Map<string, [file: string, summary: JsonObject][]> = new Map();

  private summariesIn(folder: string): [string, JsonObject][] {
    const files = (): string[] => [
      ...pathsIn(folder, /^results\.json$|^[^.]+\..+(?<!\.traj)\.json$/),
      join(folder, 'results', 'results.json'),
    ];
    const summaries =
      this.summaries.get(folder) ??
      files()
        .map((file): [string, JsonObject] => [file, asObject(readJsonIfPresent(file))])
        .filter(
          ([, summary]) =>
            Array.isArray(summary.resolved_ids) ||
            (Array.isArray(summary.resolved) && ('no_generation' in summary || 'no_logs' in summary)),
        );
    this.summaries.set(folder, summaries);
    return summaries;
  }

  private gradesIn(folder: string, id: string, log: string): TestResults[] {
    const evaluations = pathsIn(join(folder, 'logs', 'run_evaluation')).flatMap((run) => pathsIn(run));
    const folders = [
      ...(folder === dirname(log) && basename(folder) === id ? [folder] : []),
      ...[join(folder, 'logs'), ...evaluations].map((each) => join(each, id)),
    ];
    const reports = folders.flatMap((each) => reportGrade(join(each, 'report.json'), id) ?? []);
    return reports.length > 0
      ? reports
      : this.summariesIn(folder).flatMap(([file, summary]) => summaryGrade(file, summary, id) ?? []);
  }

  /** The grade in the nearest folder; null if there is none. */
  find(log: string, id: string): TestResults | null {
    for (const folder of folderAndParents(dirname(log), FOLDERS_SEARCHED)) {
      const [first, ...others] = this.gradesIn(folder, id, log);
      const other = others.find(({ passed }) => passed !== first?.passed);
      if (other)
        throw new UserError(
          `${first?.files[0]} and ${other.files[0]} grade it differently; move this run's report.json beside it`,
        );
      if (first) return first;
    }
    return null;
  }
}
