import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../base/digest.ts';
import { errorCode } from '../base/errors.ts';
import { excerpt } from '../base/excerpt.ts';
import { asNumber, asObject, asString, asText, isObject, type JsonObject, parseJson } from '../base/json.ts';
import { DAY } from '../base/time.ts';
import { makePrivateFolder, PRIVATE_FILE, removeTemporaryFiles, writePrivate } from '../config/write-file.ts';
import type { LimitReading } from '../session/side-facts.ts';
import { pathsIn } from '../sources/folders.ts';

const LONGEST_LOG_BYTES = 1 << 16;
const LONGEST_NUDGE_LOG_BYTES = 1 << 20;
const LONGEST_MESSAGE = 400;
const KEPT_MS = 30 * DAY;

export interface Trouble {
  at: string;
  /** The hook event, or `statusline`. */
  during: string;
  message: string;
}

export interface GivenNudge {
  at: string;
  /** A hash of the session's id. */
  session: string;
  characters: number;
}

/** A session that has ended and is not in the record yet. */
export interface Ended {
  path: string;
  cwd: string;
}

function contentOf(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** Like the rest of the data folder, it is the user's alone. */
function withFolder(path: string): string {
  makePrivateFolder(dirname(path));
  return path;
}

/** Once a log is longer than `bytes`, it takes the place of the older one beside it. */
function append(path: string, record: object, bytes: number): void {
  try {
    appendFileSync(withFolder(path), `${JSON.stringify(record)}\n`, { mode: PRIVATE_FILE });
    if (statSync(path).size > bytes) renameSync(path, `${path}.old`);
  } catch {
    // There is nowhere left to tell. `obs doctor` finds a data folder that cannot be written to by itself.
  }
}

/** Oldest first. */
function recordsIn(path: string): JsonObject[] {
  return `${contentOf(`${path}.old`)}\n${contentOf(path)}`.split('\n').map(parseJson).filter(isObject);
}

/** A small value that can be worked out again, so that a damaged file reads as none. */
export class Note<Value extends object> {
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  read(): Partial<Value> {
    return asObject(parseJson(contentOf(this.path))) as Partial<Value>;
  }

  write(value: Value): void {
    writePrivate(this.path, JSON.stringify(value));
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}

/** What hooks keep between calls. It is plain files, since a hook can wait neither for SQLite to load nor for a lock. */
export class HookFolder {
  readonly logPath: string;
  private readonly path: string;

  constructor(dataFolder: string) {
    this.path = join(dataFolder, 'hooks');
    this.logPath = join(this.path, 'trouble.log');
  }

  /** A session goes by its id or by its transcript's path. */
  private folderOf(session: string): string {
    return join(this.path, 'sessions', digest(session));
  }

  forget(session: string): void {
    rmSync(this.folderOf(session), { recursive: true, force: true });
  }

  note<Value extends object>(session: string, name: string): Note<Value> {
    return new Note(join(this.folderOf(session), `${digest(name)}.json`));
  }

  /** The one note that holds the user's words. */
  patterns<Value extends object>(): Note<Value> {
    return new Note(join(this.path, 'patterns.json'));
  }

  removePatterns(): void {
    this.patterns().remove();
    removeTemporaryFiles(this.path, ['patterns.json']);
  }

  /** True for the first caller alone, even of several at the same moment. */
  isFirstTime(session: string, deed: string): boolean {
    const marker = withFolder(join(this.folderOf(session), digest(deed)));
    try {
      writeFileSync(marker, '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
  }

  ended(transcript: string): Note<Ended> {
    return new Note(join(this.path, 'ended', `${digest(transcript)}.json`));
  }

  allEnded(): Ended[] {
    return pathsIn(join(this.path, 'ended'), /\.json$/).flatMap((file) => {
      const { path, cwd } = new Note<Ended>(file).read();
      return typeof path === 'string' && typeof cwd === 'string' ? { path, cwd } : [];
    });
  }

  /** It never throws. */
  logTrouble(during: string, message: string): void {
    const trouble = {
      at: new Date().toISOString(),
      during: excerpt(during, 40),
      message: excerpt(message, LONGEST_MESSAGE),
    };
    append(this.logPath, trouble, LONGEST_LOG_BYTES);
  }

  /** Oldest first. */
  troubles(): Trouble[] {
    return recordsIn(this.logPath)
      .map(({ at, during, message }) => ({ at: asString(at), during: asString(during), message: asString(message) }))
      .filter((each): each is Trouble => !Object.values(each).includes(null));
  }

  logNudge(session: string, note: string): void {
    const given: GivenNudge = { at: new Date().toISOString(), session: digest(session), characters: note.length };
    append(join(this.path, 'nudges.log'), given, LONGEST_NUDGE_LOG_BYTES);
  }

  nudges(): GivenNudge[] {
    return recordsIn(join(this.path, 'nudges.log')).map(({ at, session, characters }) => ({
      at: asText(at),
      session: asText(session),
      characters: asNumber(characters) ?? 0,
    }));
  }

  /** When the last scan for unstored transcripts began, and in which process. */
  backgroundScan(): Note<{ at: number; pid: number | null }> {
    return new Note(join(this.path, 'scan.json'));
  }

  /** The subscription's limits, as the status line was last told them. */
  limits(): Note<{ readings: LimitReading[] }> {
    return new Note(join(this.path, 'limits.json'));
  }

  removeOld(now: number): void {
    for (const path of ['sessions', 'ended'].flatMap((name) => pathsIn(join(this.path, name)))) {
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? now;
      if (now - written > KEPT_MS) rmSync(path, { recursive: true, force: true });
    }
  }
}
