import Sqlite from 'better-sqlite3';
import { currentScorerFor } from '../../analysis/current-scores.ts';
import { MIN_ID_PREFIX_LENGTH } from '../../base/id-prefix.ts';
import { getOrCompute } from '../../base/once.ts';
import type { Scorer } from '../../metrics/schema.ts';
import { scoringFactsOf } from '../../metrics/summary.ts';
import { meanFitness, scoreTask } from '../../scoring/score-task.ts';
import type { Database } from '../database.ts';
import { ColumnTable } from './columns.ts';
import { IndexedSession, type LoadedRows, SESSION_COLUMNS, type SessionView } from './indexed-session.ts';
import { TASK_COLUMNS } from './indexed-task.ts';
import { readOrigins, type SessionOrigin } from './origins.ts';
import type { SessionIndex } from './session-index.ts';
import { type FileStamp, hashesAsJson, type UserChanges } from './write.ts';

/** A session must meet every condition that is given. */
export interface SessionFilter {
  origin?(origin: SessionOrigin): boolean;
  /** The session began before this time. */
  before?: number;
  /** The session went on after this time. */
  after?: number;
  hasTasks?: true;
  /** Sessions that an id, a key, a prefix of either or a version id may mean, and their other versions. */
  reference?: string;
  /** The paths of transcripts. */
  sources?: string[];
  /** Sessions with a message whose id starts with this. */
  message?: string;
  /** Sessions that may hold a part with one of these hashes. */
  hashes?: Iterable<string>;
  files?: string[];
  ids?: number[];
  /** Of the sessions that match, only this many: those that ended last. */
  newest?: number;
  /** Also selects the sessions that match this filter. */
  or?: SessionFilter;
}

export interface ReadingSettings extends UserChanges {
  /** Sessions are scored again with its weights and baselines. */
  scorer: Scorer;
}

/** Called with each selected session's file, as it was when it was indexed. */
export type FileVisitor = (file: string, stamp: FileStamp) => void;

const CONDITIONS: Record<Exclude<keyof SessionFilter, 'newest' | 'or'>, string> = {
  origin: 'origin IN (SELECT value FROM json_each(:origin))',
  before: 'first_time < :before',
  after: 'last_time > :after',
  hasTasks: 'task_count > 0',
  reference: `session_key IN (SELECT session_key FROM sessions WHERE session_id = :reference
    OR session_key = substr(:reference, 1, 16)
    OR (length(:reference) >= ${MIN_ID_PREFIX_LENGTH} AND 1 IN (instr(session_id, :reference), instr(session_key, :reference))))`,
  sources: 'source IN (SELECT value FROM json_each(:sources))',
  message: 'id IN (SELECT session FROM messages WHERE instr(id, :message) = 1)',
  hashes: 'id IN (SELECT session FROM hashes WHERE hash IN (SELECT value FROM json_each(:hashes)))',
  ids: 'id IN (SELECT value FROM json_each(:ids))',
  files: 'file IN (SELECT value FROM json_each(:files))',
};

/**
 * The ids of the matching sessions, in the order in which they ended. Reports go through tasks in order of time, which
 * is several times quicker if their rows lie in memory in about that order.
 */
export function selectIds(
  database: Database,
  filter: SessionFilter,
  origins: SessionOrigin[],
  others: number[] = [],
): number[] {
  const { origin, hashes, files, sources, newest, or } = filter;
  const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) => (name in filter ? sql : []));
  const matching = conditions.join(' AND ') || 'TRUE';
  const paged = `id IN (SELECT id FROM sessions WHERE ${matching} ORDER BY last_time DESC, file LIMIT :newest)`;
  const also = others.length > 0 ? 'OR id IN (SELECT value FROM json_each(:others))' : '';
  const ids = database
    .prepare<[object], number>(
      `SELECT id FROM sessions WHERE (${newest ? paged : matching}) ${also} ORDER BY end_time, file`,
    )
    .pluck()
    .all({
      ...filter,
      origin: origin && JSON.stringify(origins.filter(origin).map(({ id }) => id)),
      hashes: hashes && hashesAsJson(hashes),
      files: JSON.stringify(files),
      ids: JSON.stringify(filter.ids),
      sources: JSON.stringify(sources),
      others: JSON.stringify(others),
    });
  return or ? selectIds(database, or, origins, ids) : ids;
}

/** Applies new weights or baselines to the figures in memory. The index keeps those of the files. */
function rescore(session: IndexedSession): void {
  for (const task of session.task_metrics)
    task.table.set(task.position, scoreTask(scoringFactsOf(task), session.scorer));
  session.table.set(session.position, { session_average_fitness: meanFitness(session.task_metrics) });
}

/** Call this in a transaction, so that the tables agree with each other. */
export function selectSessions(
  database: Database,
  index: SessionIndex,
  filter: SessionFilter,
  settings: ReadingSettings,
  visitFile?: FileVisitor,
): IndexedSession[] {
  const origins = readOrigins(database);
  const ids = selectIds(database, filter, origins);
  const isAll = Object.keys(filter).length === 0;
  const positions = new Map<unknown, number>();
  for (const id of ids) positions.set(id, positions.size);
  const only = (column: string): string => (isAll ? '' : `WHERE ${column} IN (SELECT value FROM json_each(:ids))`);
  const parameters = { ids: isAll ? null : JSON.stringify(ids) };
  const corrupt = (): never => {
    throw new Sqlite.SqliteError('the tables of the index disagree', 'SQLITE_CORRUPT');
  };

  const sessions = new ColumnTable(SESSION_COLUMNS, ids.length);
  const firstTasks = new Uint32Array(ids.length);
  const originIds = new Uint32Array(ids.length);
  sessions.fill(database, `sessions ${only('id')}`, parameters, ['file', 'file_size', 'file_time'], (row) => {
    const [id, origin, tasks] = row as [number, number, number];
    const position = positions.get(id) ?? corrupt();
    originIds[position] = origin;
    firstTasks[position] = tasks;
    visitFile?.(row.at(-3) as string, row.slice(-2) as FileStamp);
    return position;
  });
  let taskCount = 0;
  for (const [position, count] of firstTasks.entries()) {
    firstTasks[position] = taskCount;
    taskCount += count;
  }
  const tasks = new ColumnTable(TASK_COLUMNS, taskCount);
  tasks.fill(database, `tasks ${only('session')}`, parameters, ['session'], (row) => {
    taskCount--;
    return (firstTasks[positions.get(row.at(-1)) ?? corrupt()] as number) + (row[0] as number) - 1;
  });
  if (taskCount !== 0) corrupt();

  const rows: LoadedRows = { index, changes: settings, sessions, tasks, firstTasks };
  const scorers = new Map<Scorer, ReturnType<typeof currentScorerFor>>();
  const outdated = new Set<SessionView>();
  const views = new Map(
    origins.map((stored) => {
      const scorer = getOrCompute(scorers, stored.scorer, () => currentScorerFor(stored.scorer, settings.scorer));
      const origin = scorer === stored.scorer ? stored : { ...stored, scorer };
      const view = { rows, logged: origin, shown: origin, hasText: true, keepsPaths: true };
      if (origin !== stored) outdated.add(view);
      return [stored.id, view];
    }),
  );
  const selected = ids.map((_, at) => new IndexedSession(views.get(originIds[at] as number) ?? corrupt(), at));
  for (const session of selected) if (outdated.has(session.view)) rescore(session);
  return selected;
}
