import { existsSync, lstatSync, statSync } from 'node:fs';
import { basename, relative } from 'node:path';
import type { FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { isFile, listFolderPaths } from './folders.ts';
import type { LogFolder } from './format.ts';
import { identifyFile } from './identify.ts';
import { readFileStartText } from './input/bytes.ts';
import { type RecordSource, readRecords } from './input/records.ts';
import { describeStoreVersion, hasRows, listTables, SQLITE_HEADER, withAgentDatabase } from './input/sqlite.ts';
import { unknownLayoutText, unreadableStoreText } from './input/store-problems.ts';
import { findVersionInText } from './input/store-version.ts';
import { hasOnlySkippedRecords } from './unknown-records.ts';

const MAX_RECORDS_TO_READ = 30;
const MAX_FOLDER_DEPTH = 5;
/** Files and folders that agents keep among their logs, even before the first session. */
const NON_LOG_NAME_REGEX =
  /^\.|^(?:node_modules|memory|tool-results|plugins|skills|cache|logs?|snapshots?|worktrees?|files|codex-home)$|^(?:sessions|logs|config|settings|meta|metadata)\.json|(?:index|cache)\.jsonl?$|\.meta\.|\.(?:md|lock|tmp|bak|ya?ml|toml|ini|png|jpe?g)$|-(?:wal|shm|journal)$|^thumbs\.db$/i;
/** Elsewhere in an agent's folder, a file counts only if both its extension and its name suggest a log. */
const STORE_EXTENSION_REGEX = /\.(?:jsonl|ndjson|db|sqlite3?|pb)(?:\.gz|\.zst)?$/;
const STORE_NAME_REGEX = /session|transcript|conversation|chat|thread|rollout|events|messages/;

function* listPossibleLogs(path: string, depth: number = 0): Generator<string> {
  if (isFile(path) && statSync(path).size > 0) yield path;
  // A link among the logs may lead to a whole workspace.
  const isFolder = existsSync(path) && (depth === 0 ? statSync : lstatSync)(path).isDirectory();
  if (!isFolder || depth === MAX_FOLDER_DEPTH) return;
  for (const inner of listFolderPaths(path))
    if (!NON_LOG_NAME_REGEX.test(basename(inner))) yield* listPossibleLogs(inner, depth + 1);
}

const readFirstRecords: RecordSource = function* (path, options) {
  let count = 0;
  for (const entry of readRecords(path, options)) {
    yield entry;
    if (++count === MAX_RECORDS_TO_READ) return;
  }
};

/** `known` includes a file that is damaged or cannot be opened, because a scan reports that with its own cause. */
function classifyLog(path: string, isNamed: boolean): 'known' | 'unknown' | 'no answer' {
  try {
    const identity = identifyFile(path, isNamed);
    if (identity.kind !== 'transcript') return identity.kind === 'metrics' || identity.damaged ? 'known' : 'unknown';
    if (identity.format.parts) return 'known';
    const session = identity.format.read(path, [], { records: readFirstRecords });
    if (session.malformedLines > 0 || session.events.some(({ kind }) => kind === 'response')) return 'known';
    return hasOnlySkippedRecords(session) ? 'unknown' : 'no answer';
  } catch {
    return 'known';
  }
}

function findVersion(agent: string, path: string): string {
  try {
    const start = readFileStartText(path);
    return start.startsWith(SQLITE_HEADER) ? describeStoreVersion(agent, path) : findVersionInText(start);
  } catch {
    return findVersionInText('');
  }
}

/** Agents create their databases when they first start, before there is any session. */
function isUnusedDatabase(agent: string, path: string): boolean {
  try {
    return (
      readFileStartText(path).startsWith(SQLITE_HEADER) &&
      withAgentDatabase(agent, path, (database) =>
        listTables(database).every((table) => /migration|meta|^sqlite_/.test(table) || !hasRows(database, table)),
      )
    );
  } catch {
    return false;
  }
}

/** Stops at the first log that obs can read, so it is quick for a folder in a known layout. */
function listUnknownLogs({ agent, path: folder, logPaths }: LogFolder): string[] {
  const unknown: string[] = [];
  let hasLogs = false;
  for (const logPath of logPaths().filter((each) => !NON_LOG_NAME_REGEX.test(basename(each)))) {
    for (const path of listPossibleLogs(logPath)) {
      const kind = classifyLog(path, path === logPath);
      if (kind === 'known') return [];
      if (kind === 'unknown') unknown.push(path);
      hasLogs = true;
    }
  }
  if (hasLogs) return unknown;
  return [...listPossibleLogs(folder)].filter(
    (path) =>
      STORE_EXTENSION_REGEX.test(path) &&
      (STORE_NAME_REGEX.test(relative(folder, path)) || basename(path).startsWith(agent)) &&
      !isUnusedDatabase(agent, path),
  );
}

/**
 * Adds a problem for each agent's folder that has logs, but none that obs can read. The problem is given for the newest
 * log, whose age tells a gate whether it matters.
 */
export function withUnknownLayoutProblems(problems: FileProblem[], folders: LogFolder[]): FileProblem[] {
  return folders.reduce((all, folder) => {
    const paths = listUnknownLogs(folder);
    const [newest] = paths
      .map((path) => ({ path, written: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.written - a.written);
    if (!newest) return all;
    const { path } = newest;
    const cause = unknownLayoutText(`${plural(paths.length, 'file')}, and no log in a known format`);
    const message = unreadableStoreText(folder.agent, findVersion(folder.agent, path), cause);
    return [...all.filter((each) => each.path !== path), { path, message }];
  }, problems);
}
