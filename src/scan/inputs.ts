import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { digest } from '../base/digest.ts';
import { type FileProblem, UserError } from '../base/errors.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { type DiscoveredFiles, discover } from '../sources/discover.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import { withBenchmarkGrades } from '../sources/results/trials.ts';
import { withUnknownLayoutProblems } from '../sources/unknown-layout.ts';
import { treeFingerprint } from '../store/fingerprint.ts';
import { HookFolder } from '../store/hook-folder.ts';
import { STDIN_PATH } from '../workspace/standard-input.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface ScanInputs extends DiscoveredFiles {
  /** Call this after all the transcripts are stored, so that the next scan can skip unchanged folders. */
  markScanned(errors: FileProblem[]): void;
}

/** Finds transcripts in the installed agents' default log folders, or only in the folders that changed. */
export function findDefaultInputs(workspace: Workspace, which: 'all' | 'changed'): ScanInputs {
  const { env, store, storesMetrics } = workspace;
  const hooks = new HookFolder(store.folder);
  // Include sessions queued by a hook that was killed, since they may be outside the default folders.
  const ended = hooks
    .endedSessions()
    .map(({ path }) => path)
    .filter(existsSync);
  const folders = defaultLogFolders(env);
  const logPaths = [...folders.flatMap((folder) => folder.logPaths()), ...ended];
  const engineId = workspace.engines.base().id;
  // Take fingerprints before reading, so that anything written during the scan counts as a change.
  const fingerprints = new Map(logPaths.map((logPath) => [logPath, digest(treeFingerprint(logPath), engineId)]));
  const chosen = which === 'all' ? logPaths : store.scans.changedLocations(fingerprints);
  const found = discover(chosen);
  return {
    ...found,
    problems: withUnknownLayoutProblems(found.problems, folders),
    named: new Set(),
    markScanned(errors: FileProblem[]): void {
      const failedPaths = errors.map(({ path }) => normaliseFolder(path));
      const clean = chosen.filter((logPath) => !failedPaths.some((path) => isWithin(path, logPath)));
      if (!storesMetrics) return;
      store.scans.recordLocations(clean.map((logPath) => [logPath, fingerprints.get(logPath) ?? '']));
      for (const path of ended) hooks.endedSessionFile(path).remove();
    },
  };
}

/** Finds the files under the paths, or in the default log folders if there are no paths. */
export async function findInputs(paths: string[], workspace: Workspace): Promise<ScanInputs> {
  if (paths.length === 0) return findDefaultInputs(workspace, 'all');
  // An unset shell variable gives an empty argument, which must not resolve to the working folder.
  if (paths.some((path) => path.trim() === '')) throw new UserError('an empty argument is not a session or path');
  const { cwd, intent } = workspace;
  const piped = paths.includes(STDIN_PATH) ? await workspace.standardInput.ensureFile() : null;
  const found = withBenchmarkGrades(
    discover(paths.map((path) => (piped && path === STDIN_PATH ? piped : resolve(cwd, path)))),
  );
  const nameOf = (path: string): string => (path === piped ? STDIN_PATH : path);
  return {
    transcripts: found.transcripts.map((transcript) => ({ ...transcript, source: nameOf(transcript.path), intent })),
    metricsFiles: found.metricsFiles,
    resultFiles: found.resultFiles,
    emptyLogs: found.emptyLogs,
    problems: found.problems.map(({ path, message }) => ({ path: nameOf(path), message })),
    named: new Set([...found.named].map(nameOf)),
    markScanned(): void {},
  };
}
