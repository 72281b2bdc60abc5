import { isAbsolute, relative, resolve } from 'node:path';
import { shortenDigest } from '../base/digest.ts';
import { withoutControlCodes } from '../base/one-line.ts';
import { lastPathSegment } from '../base/path.ts';
import { versionIdOf } from '../metrics/file.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Filters } from './window.ts';

/** The options that decide which sessions a command reads, and how it scores them. */
export interface SessionChoice extends Filters {
  paths?: string[];
  days?: number;
  until?: string;
  scan?: boolean;
  store?: boolean;
  text?: boolean;
  keepsPaths?: boolean;
  intent?: string;
  reward?: string;
  repo?: string;
  settings?: { profile?: string; embedder?: string; embedding_model?: string; base_url?: string };
}

/** A sentence that says what to do, and the command that does it. */
export interface Action {
  text: string;
  command: string | null;
}

export interface SessionReference {
  session_id: string;
  session_key: string;
  source: string;
  version_id?: string;
}

/** The version id, if the session's own id or key would also name another of these sessions. */
export function versionIfShared(
  session: SessionSummary,
  entries: { session: SessionSummary }[],
): Pick<SessionReference, 'version_id'> {
  const id = receiptId(session);
  // Testing the start first avoids reading each session's source.
  const hasId = (other: SessionSummary): boolean =>
    (other.session_id.startsWith(id) || other.session_key.startsWith(id)) && receiptId(other) === id;
  const isShared = entries.some(
    ({ session: other }) => other !== session && (other.session_key === session.session_key || hasId(other)),
  );
  return isShared ? { version_id: versionIdOf(session) } : {};
}

/**
 * Uses the session's own id only if it is random and names the log. Other ids repeat: a file name such as
 * "conversation", the id in each resumed stream, and the start of a UUID that begins with the time.
 */
function receiptId({ session_id, session_key, source }: SessionReference): string {
  const isOwn = RANDOM_UUID_REGEX.test(session_id) && lastPathSegment(source).startsWith(session_id);
  return shortenDigest(isOwn ? session_id : session_key);
}

/**
 * The flags of a command, by name. `true` is a flag with no value, and `false` or `undefined` leaves the flag out. A
 * list repeats the flag.
 */
export type CommandFlags = Record<string, string | string[] | number | boolean | undefined>;

/** Writes the command that made a report, with some flags added or replaced. */
export type RerunCommand = (flags: CommandFlags) => string | null;

const RANDOM_UUID_REGEX = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-/;
const MAX_PATHS_REPEATED = 3;
const PLAIN_WORD_REGEX = /^[\p{L}\p{N}_.,/:@+=-]+$/u;

/** Windows shells expand some characters even inside double quotes, and `cmd.exe` has no other kind. */
function canBeQuoted(word: string): boolean {
  return withoutControlCodes(word) === word && !(process.platform === 'win32' && /["“”$`%!]/.test(word));
}

function quoteForShell(word: string): string {
  if (PLAIN_WORD_REGEX.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

function flagWords(flags: CommandFlags): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [`--${name}`] : [value].flat().flatMap((each) => [`--${name}`, String(each)]);
  });
}

function isOutsideFolder(relativePath: string): boolean {
  return isAbsolute(relativePath) || /^\.\.(?:[\\/]|$)/.test(relativePath);
}

/**
 * Writes the commands that a report suggests, so that they run as printed and read the same sessions as the report. A
 * command is null if it cannot be printed: the report read standard input, or it has no text and an argument is private.
 */
export class SuggestedCommands {
  readonly choice: SessionChoice;
  private readonly cwd: string;

  /** `repository` is the project that the report was limited to by default, which other commands must be told. */
  constructor(choice: SessionChoice, cwd: string, repository: string | null = null) {
    this.choice = { ...choice, project: choice.project ?? repository ?? undefined };
    this.cwd = cwd;
  }

  get hasPaths(): boolean {
    return (this.choice.paths ?? []).length > 0;
  }

  /** A command works without the repository, so a private path is left out and does not hide the command. */
  private get repoFlag(): string | undefined {
    const { repo, text, keepsPaths } = this.choice;
    const shown = repo && this.shortenPath(repo);
    return shown && text === false && !keepsPaths && isOutsideFolder(shown) ? undefined : shown;
  }

  /** The filters and dates, for a command that takes no other flags of a report. */
  get filterFlags(): CommandFlags {
    const { days, until, project, agent, model, scan } = this.choice;
    return { project, agent, model, days, until, 'no-scan': !this.hasPaths && scan === false };
  }

  /** A command that takes the paths, filters and dates of a report. `flags` add to those, or replace them. */
  report(command: string, flags: CommandFlags = {}): string | null {
    const { paths = [], store } = this.choice;
    const repo = command === 'health-report' ? this.repoFlag : undefined;
    const shared = { ...this.filterFlags, repo, 'no-store': !this.hasPaths && store === false };
    // `flags` are spread first so that they are printed first, and last so that they win.
    return this.withScoring(command, paths, { ...flags, ...shared, ...flags });
  }

  /** For a report to suggest itself. `own` are the flags that only this command has. */
  rerun(command: string, own: CommandFlags = {}): RerunCommand {
    return (flags) => this.report(command, { ...own, ...flags });
  }

  /** Like `rerun`, for a command whose first argument is the user's own words. */
  rerunWithWords(command: string, words: string, own: CommandFlags): RerunCommand {
    const canBePrinted = this.choice.text !== false && canBeQuoted(words) && !words.startsWith('-');
    return canBePrinted ? this.rerun(`${command} ${quoteForShell(words)}`, own) : () => null;
  }

  /** The command that shows a session, or one of its tasks. */
  receipt(session: SessionReference, task?: number): string | null {
    const { paths = [] } = this.choice;
    // A shell pattern can expand to hundreds of paths, so only the one that holds the session is repeated.
    const holder =
      paths.length > MAX_PATHS_REPEATED && isAbsolute(session.source)
        ? paths.find((path) => !isOutsideFolder(relative(resolve(this.cwd, path), session.source)))
        : undefined;
    const id = session.version_id ?? receiptId(session);
    return this.withScoring(`receipt ${id}`, holder === undefined ? paths : [holder], { task, repo: this.repoFlag });
  }

  /** The command that labels a message. `label` is a signal or a flag, and is not quoted. */
  label(messageId: string, label: string): string | null {
    const from = this.plain('--from', this.choice.paths)?.replace('obs', '');
    return this.hasPaths && !from ? null : `obs signals label ${messageId} ${label}${this.hasPaths ? from : ''}`;
  }

  /** A command that takes the scoring flags, with these paths and flags only. */
  withScoring(command: string, paths: string[], flags: CommandFlags = {}): string | null {
    const { intent, settings: { profile, embedder, embedding_model, base_url } = {} } = this.choice;
    const scoring = { intent, profile, embedder, 'embedding-model': embedding_model, 'base-url': base_url };
    return this.plain(command, paths, { ...flags, ...scoring });
  }

  /** A command with these paths and flags only. `command` is the words after `obs`, and is not quoted. */
  plain(command: string, paths: string[] = [], flags: CommandFlags = {}): string | null {
    const { text, keepsPaths } = this.choice;
    const shown = paths.map((path) => this.shortenPath(path));
    const words = [...shown, ...flagWords(flags)];
    const hasPrivatePath = !keepsPaths && words.some(isOutsideFolder);
    if (text === false && (hasPrivatePath || flags.intent !== undefined || flags['base-url'] !== undefined))
      return null;
    if (paths.includes('-') || !words.every(canBeQuoted)) return null;
    return ['obs', command, ...words.map(quoteForShell)].join(' ');
  }

  private shortenPath(path: string): string {
    const fromHere = relative(this.cwd, resolve(this.cwd, path)) || '.';
    if (isOutsideFolder(fromHere)) return path;
    return fromHere.startsWith('-') ? `./${fromHere}` : fromHere;
  }
}

/** An action as one line, for an error or a note. The command comes last, so that it can be copied. */
export function actionLine({ text, command }: Action): string {
  return command === null ? text : `${text.replace(/\.$/, '')}: ${command}`;
}

/** Says how to store a forgotten session again. `source` is its transcript. */
export function undoForgetText(source: string, cwd: string): string {
  const command = isAbsolute(source) ? new SuggestedCommands({}, cwd).plain('forget', [source], { undo: true }) : null;
  return command === null ? 'the --undo flag of the forget command restores it' : `to restore it: ${command}`;
}
