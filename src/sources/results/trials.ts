import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorMessageOf, type FileProblem } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { isWithin, normaliseFolder } from '../../session/project.ts';
import type { DiscoveredFiles } from '../discover.ts';
import type { Transcript } from '../format.ts';
import { folderAndParents } from './grade-files.ts';
import { instanceIdFromPath, SweBenchGradeFinder } from './swe-bench.ts';
import { type BenchmarkTrial, readTrialFolder, trialResult } from './trial-folder.ts';

/** From a trial's folder down to `steps/<name>/agent/sessions/<year>/<month>/<day>`. */
const MAX_LOG_FOLDER_DEPTH = 8;

function hasResponse({ path, format, relatedFiles, part }: Transcript): boolean {
  try {
    return format.read(path, relatedFiles, { part: part?.id }).events.some(({ kind }) => kind === 'response');
  } catch {
    return false;
  }
}

/**
 * The harness's trajectory has the whole run, so it comes first. Next are the agent's own log, its printed output, and
 * any other log.
 */
function sortByCompleteness(copies: Transcript[]): Transcript[] {
  const rank = ({ path, format }: Transcript): number => {
    if (format.id === 'atif') return basename(path) === 'trajectory.json' ? 0 : 1;
    return format.isFallback ? 4 : format.id.endsWith('-stream') ? 3 : 2;
  };
  const sized = copies.map((copy) => ({ copy, size: statSync(copy.path, { throwIfNoEntry: false })?.size ?? 0 }));
  return sized.sort((a, b) => rank(a.copy) - rank(b.copy) || b.size - a.size).map(({ copy }) => copy);
}

class TrialFinder {
  readonly problems: FileProblem[] = [];
  private readonly cache: Map<string, BenchmarkTrial | null> = new Map();
  private readonly namedFolders: string[];

  constructor(named: Set<string>) {
    this.namedFolders = [...named].filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  }

  private loadTrial(folder: string): BenchmarkTrial | null {
    if (!this.cache.has(folder)) {
      this.cache.set(folder, null);
      try {
        this.cache.set(folder, readTrialFolder(folder));
      } catch (error) {
        this.problems.push({ path: folder, message: errorMessageOf(error) });
      }
    }
    return this.cache.get(folder) ?? null;
  }

  /** A log counts as part of a trial only if the user passed a folder that contains it, not just the file. */
  trialContaining(path: string): BenchmarkTrial | null {
    const folders = folderAndParents(dirname(path), MAX_LOG_FOLDER_DEPTH);
    if (!this.namedFolders.some((folder) => isWithin(normaliseFolder(path), folder))) return null;
    for (const folder of folders) {
      const trial = this.loadTrial(folder);
      if (trial) return trial;
    }
    return null;
  }
}

function withSweBenchGrades(transcripts: Transcript[], problems: FileProblem[]): Transcript[] {
  const grades = new SweBenchGradeFinder();
  const runs = groupBy(transcripts, (transcript) => {
    const id = instanceIdFromPath(transcript.path);
    return id === null ? transcript : `${dirname(transcript.path)} ${id}`;
  });
  return [...runs.values()].flatMap((copies) => {
    const path = copies[0]?.path ?? '';
    const id = instanceIdFromPath(path);
    try {
      const results = id === null ? null : grades.findNearestGrade(path, id);
      if (results === null) return copies;
      const [chosen] = copies.length > 1 ? sortByCompleteness(copies).filter(hasResponse) : copies;
      return chosen ? [{ ...chosen, results, isTrial: true as const }] : copies;
    } catch (error) {
      problems.push({ path, message: errorMessageOf(error) });
      return copies;
    }
  });
}

/** Attaches each benchmark trial's grade, and keeps only one copy of its log. */
export function withBenchmarkGrades(found: DiscoveredFiles): DiscoveredFiles {
  const trials = new TrialFinder(found.named);
  const byTrial = groupBy(found.transcripts, ({ path }) => trials.trialContaining(path));
  const all = new Set([...byTrial.keys(), ...found.resultFiles.map((path) => trials.trialContaining(path))]);
  const judged = new Set<BenchmarkTrial | null>();
  const unanswered: string[] = [];
  const trialTranscripts = [...all].flatMap((trial): Transcript[] => {
    if (trial === null) return [];
    const log = sortByCompleteness(byTrial.get(trial) ?? []).find(hasResponse);
    const chosen = log ?? (trial.results && { path: trial.file, format: trialResult, relatedFiles: [] });
    if (chosen) judged.add(trial);
    else unanswered.push(trial.file);
    return chosen ? [{ ...chosen, isTrial: true, ...(trial.results && { results: trial.results }) }] : [];
  });
  const problems = found.problems.filter(
    ({ path }) => found.named.has(path) || !judged.has(trials.trialContaining(path)),
  );
  const emptyLogs = [...found.emptyLogs.filter((path) => trials.trialContaining(path) === null), ...unanswered];
  const others = withSweBenchGrades(byTrial.get(null) ?? [], problems);
  return {
    ...found,
    transcripts: [...others, ...trialTranscripts],
    emptyLogs,
    problems: [...problems, ...trials.problems],
  };
}
