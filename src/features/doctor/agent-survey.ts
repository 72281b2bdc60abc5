import { existsSync, statSync } from 'node:fs';
import { errorMessageOf, type FileProblem } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { DAY_MS } from '../../base/time.ts';
import { isInside } from '../../config/repository.ts';
import { findInputs } from '../../scan/inputs.ts';
import { needsScoring } from '../../scan/store-scored.ts';
import { discover } from '../../sources/discover.ts';
import type { LogFolder, Transcript } from '../../sources/format.ts';
import { defaultLogFolders } from '../../sources/registry.ts';
import { withUnknownLayoutProblems } from '../../sources/unknown-layout.ts';
import type { IndexedSession } from '../../store/index/indexed-session.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** New record types arrive with new agent versions, so reading the newest logs is enough to find them. */
const MAX_TRANSCRIPTS_TO_READ = 50;

export interface AgentSurvey {
  agent: string;
  /** The agent's default log folder. Null if the agent is known only from stored sessions or given paths. */
  folder: string | null;
  found: boolean;
  sessions: number;
  /** How many of `sessions` are new or have changed since they were stored. */
  unscored_sessions: number;
  /** Logs and databases that cannot be read. `sessions` may leave theirs out. */
  unreadable_files: number;
  /** Null if the store cannot be read. */
  stored_sessions: number | null;
  /** `days_left` is for the oldest unscored transcript. */
  retention: { days: number; setting: string; days_left: number | null } | null;
  unknown_record_types: Record<string, number>;
}

interface AgentLogs extends Pick<LogFolder, 'agent' | 'retention'> {
  folder: string | null;
  transcripts: Transcript[];
}

function modifiedTime(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
}

function tryOrRecordProblem<Result>(path: string, problems: FileProblem[], action: () => Result): Result | null {
  try {
    return action();
  } catch (error) {
    problems.push({ path, message: errorMessageOf(error) });
    return null;
  }
}

async function findAgentLogs(paths: string[], workspace: Workspace, problems: FileProblem[]): Promise<AgentLogs[]> {
  if (paths.length === 0) {
    return defaultLogFolders(workspace.env).map((folder) => {
      const { agent, path, logPaths, retention } = folder;
      const found = discover(logPaths());
      problems.push(...withUnknownLayoutProblems(found.problems, [folder]));
      return { agent, folder: path, retention, transcripts: found.transcripts };
    });
  }
  const found = await findInputs(paths, workspace);
  problems.push(...found.problems);
  // Several agents can share a format, so read the log to find out which one wrote it.
  const agentOf = ({ path, source = path, format, part }: Transcript): string | null =>
    tryOrRecordProblem(source, problems, () => format.read(path, [], { part: part?.id }).agent);
  return [...groupBy(found.transcripts, agentOf)].flatMap(([agent, transcripts]) =>
    agent === null ? [] : { agent, folder: null, transcripts },
  );
}

function sumCountsByKey(counts: (Record<string, number> | null | undefined)[]): Record<string, number> {
  const sums = new Map<string, number>();
  for (const [type, count] of counts.flatMap((each) => Object.entries(each ?? {})))
    sums.set(type, (sums.get(type) ?? 0) + count);
  return Object.fromEntries([...sums].sort(([, a], [, b]) => b - a));
}

function surveyAgent(
  logs: AgentLogs,
  own: IndexedSession[] | undefined,
  workspace: Workspace,
  problems: FileProblem[],
): AgentSurvey {
  const { agent, folder, transcripts } = logs;
  const bySource = groupBy(own ?? [], (session) => session.source);
  // After a settings change or a lost cache, a scan sees a transcript as new even though its metrics are stored.
  const isStored = (transcript: Transcript, written: number): boolean =>
    own !== undefined &&
    (!needsScoring(transcript, workspace) ||
      (!transcript.part &&
        (bySource.get(transcript.path) ?? []).some(
          ({ file }) => modifiedTime(workspace.store.metrics.pathOf(file ?? '')) > written,
        )));
  const unscored = transcripts
    .map((transcript) => ({ transcript, written: transcript.part?.written ?? modifiedTime(transcript.path) }))
    .filter(({ transcript, written }) => !isStored(transcript, written))
    .sort((a, b) => b.written - a.written);
  const newest = unscored.slice(0, MAX_TRANSCRIPTS_TO_READ).map(({ transcript }) => transcript);
  const reread = new Set(newest.flatMap(({ path, part }) => (part ? [] : path)));
  const found = folder === null ? transcripts.length > 0 : existsSync(folder);
  const retention = found ? tryOrRecordProblem(folder ?? agent, problems, () => logs.retention?.()) : null;
  const oldest = unscored.at(-1)?.written;
  const unknownTypes = sumCountsByKey([
    ...(own ?? []).map((session) => (reread.has(session.source) ? null : session.totals.unknown_record_types)),
    ...newest.map(({ path, source = path, format, relatedFiles, part }) =>
      tryOrRecordProblem(source, problems, () => format.read(path, relatedFiles, { part: part?.id }).unknownRecords),
    ),
  ]);
  return {
    agent,
    folder,
    found,
    sessions: transcripts.length,
    unscored_sessions: unscored.length,
    unreadable_files: new Set(problems.flatMap(({ path }) => (folder && isInside(path, folder) ? path : []))).size,
    stored_sessions: own ? new Set(own.map((session) => session.session_key)).size : null,
    retention: retention
      ? {
          ...retention,
          days_left:
            oldest === undefined ? null : Math.max(0, Math.floor(retention.days - (Date.now() - oldest) / DAY_MS)),
        }
      : null,
    unknown_record_types: unknownTypes,
  };
}

/** Compares each agent's logs, under the given paths or in its default folder, with its stored sessions. */
export async function surveyAgents(
  paths: string[],
  stored: IndexedSession[] | null,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<AgentSurvey[]> {
  const logs = await findAgentLogs(paths, workspace, problems);
  const others = new Set(paths.length > 0 ? [] : stored?.map((session) => session.agent));
  for (const { agent } of logs) others.delete(agent);
  const all: AgentLogs[] = [...logs, ...[...others].sort().map((agent) => ({ agent, folder: null, transcripts: [] }))];
  // An agent can have several folders. A session that came from none of them is counted with the first.
  const byAgent = groupBy(all, ({ agent }) => agent);
  const byLogs = groupBy(stored ?? [], ({ agent, source }) => {
    const own = byAgent.get(agent) ?? [];
    return own.find(({ folder }) => folder !== null && isInside(source, folder)) ?? own[0];
  });
  return all.map((each) => surveyAgent(each, stored ? (byLogs.get(each) ?? []) : undefined, workspace, problems));
}
