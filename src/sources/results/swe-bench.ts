import { basename, dirname, join } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import type { TestResults } from '../../session/test-results.ts';
import { listFolderPaths } from '../folders.ts';
import { createHarnessResults, damagedGradeError, folderAndParents, readJsonIfPresent } from './grade-files.ts';

/** Such as `django__django-11179`. */
const INSTANCE_ID_REGEX = /^[\w.-]{1,100}?__[\w.-]{1,100}?-\d+(?=$|\.)/;
const MAX_FOLDER_LEVELS_TO_SEARCH = 5;

/** The SWE-bench instance id in the log's file name or folder name. */
export function instanceIdFromPath(path: string): string | null {
  return [path, dirname(path)].map((each) => INSTANCE_ID_REGEX.exec(basename(each))?.[0]).find(Boolean) ?? null;
}

function readGradeFromReport(file: string, id: string): TestResults | null {
  const content = readJsonIfPresent(file);
  if (content === null) throw damagedGradeError(file);
  const report = asObject(asObject(content)[id] ?? content);
  if (typeof report.resolved !== 'boolean') return null;
  const groups = ['FAIL_TO_PASS', 'PASS_TO_PASS'].map((name) => asObject(asObject(report.tests_status)[name]));
  const [passed = 0, failed = 0] = ['success', 'failure'].map(
    (key) => groups.flatMap((group) => group[key] ?? []).length,
  );
  return passed + failed > 0
    ? createHarnessResults(file, report.resolved, passed + failed, failed)
    : createHarnessResults(file, report.resolved);
}

function findGradeInSummary(file: string, summary: JsonObject, id: string): TestResults | null {
  const isListedIn = (...keys: string[]): boolean => keys.some((key) => [summary[key]].flat().includes(id));
  if (isListedIn('resolved', 'resolved_ids')) return createHarnessResults(file, true);
  // A published run lists only the instances that passed and those with no logs.
  const hasFailed =
    'resolved_ids' in summary ? isListedIn('unresolved_ids', 'empty_patch_ids', 'error_ids') : !isListedIn('no_logs');
  return hasFailed ? createHarnessResults(file, false) : null;
}

/** Finds the grades of SWE-bench runs. Grading is a separate step, so the grades are in folders above the logs. */
export class SweBenchGradeFinder {
  private readonly summaries: Map<string, [file: string, summary: JsonObject][]> = new Map();

  private loadRunSummaries(folder: string): [string, JsonObject][] {
    const files = (): string[] => [
      ...listFolderPaths(folder, /^results\.json$|^[^.]+\..+(?<!\.traj)\.json$/),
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

  private findGradesInFolder(folder: string, id: string, log: string): TestResults[] {
    const evaluations = listFolderPaths(join(folder, 'logs', 'run_evaluation')).flatMap((run) => listFolderPaths(run));
    const folders = [
      ...(folder === dirname(log) && basename(folder) === id ? [folder] : []),
      ...[join(folder, 'logs'), ...evaluations].map((each) => join(each, id)),
    ];
    const reports = folders.flatMap((each) => readGradeFromReport(join(each, 'report.json'), id) ?? []);
    return reports.length > 0
      ? reports
      : this.loadRunSummaries(folder).flatMap(([file, summary]) => findGradeInSummary(file, summary, id) ?? []);
  }

  /** The grade in the nearest folder; null if there is none. */
  findNearestGrade(log: string, id: string): TestResults | null {
    for (const folder of folderAndParents(dirname(log), MAX_FOLDER_LEVELS_TO_SEARCH)) {
      const [first, ...others] = this.findGradesInFolder(folder, id, log);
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
