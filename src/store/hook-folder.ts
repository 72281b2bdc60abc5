import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../base/digest.ts';
import { errorCode } from '../base/errors.ts';
import { asNonEmptyString, asNumber, asObject, asText, isObject, type JsonObject, parseJson } from '../base/json.ts';
import { excerpt } from '../base/one-line.ts';
import { DAY_MS } from '../base/time.ts';
import { makePrivateFolder, PRIVATE_FILE_MODE, removeTemporaryFiles, writePrivate } from '../config/write-file.ts';
import type { RateLimitReading } from '../session/metadata.ts';
import { listFolderPaths } from '../sources/folders.ts';

const MAX_ERROR_LOG_BYTES = 1 << 16;
const MAX_NUDGE_LOG_BYTES = 1 << 20;
const MAX_ERROR_MESSAGE_LENGTH = 400;
const RETENTION_MS = 30 * DAY_MS;

export interface HookError {
  at: string;
  /** The hook event, or `statusline`. */
  during: string;
  message: string;
}

export interface NudgeLogEntry {
  at: string;
  /** A hash of the session's id. */
  session: string;
  characters: number;
}

/** A session that has ended but is not in the stored metrics yet. */
export interface EndedSession {
  path: string;
  cwd: string;
}

function readFileOrEmpty(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** The folder is private to the user, like the rest of the data folder. */
function ensureParentFolder(path: string): string {
  makePrivateFolder(dirname(path));
  return path;
}

/** Appends a JSON line, and rotates the log to `<path>.old` when it grows past `maxBytes`. */
function appendToLog(path: string, record: object, maxBytes: number): void {
  try {
    appendFileSync(ensureParentFolder(path), `${JSON.stringify(record)}\n`, { mode: PRIVATE_FILE_MODE });
    if (statSync(path).size > maxBytes) renameSync(path, `${path}.old`);
  } catch {
    // There is nowhere to report this. `obs doctor` has its own check for an unwritable data folder.
  }
}

/** Oldest first. */
function readLog(path: string): JsonObject[] {
  return `${readFileOrEmpty(`${path}.old`)}\n${readFileOrEmpty(path)}`.split('\n').map(parseJson).filter(isObject);
}

/** A small JSON file whose value can be recomputed, so a corrupt file is treated as empty. */
export class StateFile<Value extends object> {
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  read(): Partial<Value> {
    return asObject(parseJson(readFileOrEmpty(this.path))) as Partial<Value>;
  }

  write(value: Value): void {
    writePrivate(this.path, JSON.stringify(value));
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}

/**
 * State that hooks keep between calls. It uses plain files, because a hook cannot wait for SQLite to load or for a
 * lock.
 */
export class HookFolder {
  readonly logPath: string;
  private readonly path: string;

  constructor(dataFolder: string) {
    this.path = join(dataFolder, 'hooks');
    this.logPath = join(this.path, 'trouble.log');
  }

  /** `session` is the session's id or its transcript's path. */
  private sessionFolder(session: string): string {
    return join(this.path, 'sessions', digest(session));
  }

  removeSessionState(session: string): void {
    rmSync(this.sessionFolder(session), { recursive: true, force: true });
  }

  sessionStateFile<Value extends object>(session: string, name: string): StateFile<Value> {
    return new StateFile(join(this.sessionFolder(session), `${digest(name)}.json`));
  }

  /** The cached failure patterns. This is the only state file that contains the user's text. */
  failurePatternsFile<Value extends object>(): StateFile<Value> {
    return new StateFile(join(this.path, 'patterns.json'));
  }

  removeFailurePatternsFile(): void {
    this.failurePatternsFile().remove();
    removeTemporaryFiles(this.path, ['patterns.json']);
  }

  /** Returns true for the first caller only, even with concurrent calls. */
  claimOnce(session: string, action: string): boolean {
    const marker = ensureParentFolder(join(this.sessionFolder(session), digest(action)));
    try {
      writeFileSync(marker, '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
  }

  endedSessionFile(transcript: string): StateFile<EndedSession> {
    return new StateFile(join(this.path, 'ended', `${digest(transcript)}.json`));
  }

  endedSessions(): EndedSession[] {
    return listFolderPaths(join(this.path, 'ended'), /\.json$/).flatMap((file) => {
      const { path, cwd } = new StateFile<EndedSession>(file).read();
      return typeof path === 'string' && typeof cwd === 'string' ? { path, cwd } : [];
    });
  }

  /** Never throws. */
  logError(during: string, message: string): void {
    const entry = {
      at: new Date().toISOString(),
      during: excerpt(during, 40),
      message: excerpt(message, MAX_ERROR_MESSAGE_LENGTH),
    };
    appendToLog(this.logPath, entry, MAX_ERROR_LOG_BYTES);
  }

  /** Oldest first. */
  readErrorLog(): HookError[] {
    return readLog(this.logPath)
      .map(({ at, during, message }) => ({
        at: asNonEmptyString(at),
        during: asNonEmptyString(during),
        message: asNonEmptyString(message),
      }))
      .filter((each): each is HookError => !Object.values(each).includes(null));
  }

  logNudge(session: string, note: string): void {
    const entry: NudgeLogEntry = { at: new Date().toISOString(), session: digest(session), characters: note.length };
    appendToLog(join(this.path, 'nudges.log'), entry, MAX_NUDGE_LOG_BYTES);
  }

  readNudgeLog(): NudgeLogEntry[] {
    return readLog(join(this.path, 'nudges.log')).map(({ at, session, characters }) => ({
      at: asText(at),
      session: asText(session),
      characters: asNumber(characters) ?? 0,
    }));
  }

  /** The start time and process id of the last scan for unsaved transcripts. */
  backgroundScanFile(): StateFile<{ at: number; pid: number | null }> {
    return new StateFile(join(this.path, 'scan.json'));
  }

  /** The subscription's usage limits, as last passed to the status line. */
  rateLimitsFile(): StateFile<{ readings: RateLimitReading[] }> {
    return new StateFile(join(this.path, 'limits.json'));
  }

  removeExpiredSessions(now: number): void {
    for (const path of ['sessions', 'ended'].flatMap((name) => listFolderPaths(join(this.path, name)))) {
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now;
      if (now - written > RETENTION_MS) rmSync(path, { recursive: true, force: true });
    }
  }
}
