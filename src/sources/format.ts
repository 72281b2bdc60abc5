import type { JsonObject } from '../base/json.ts';
import type { Session, ToolCall } from '../session/session.ts';
import type { TestResults } from '../session/test-results.ts';
import type { RecordSource } from './input/records.ts';

export type EnvironmentVariables = Record<string, string | undefined>;

export interface SessionInFile {
  id: string;
  /** When the session last changed, if the file records that per session. */
  written: number | null;
  /** Changes when the session does, even if `written` stays the same. */
  fingerprint?: string;
}

/** A transcript and its related files, such as sub-agent logs. */
export interface Transcript {
  path: string;
  format: Format;
  relatedFiles: string[];
  part?: SessionInFile;
  /** The name to show in results, if it is not the path. */
  source?: string;
  /** The prompt to use if the log has none. */
  intent?: string;
  /** A benchmark run, in which no message comes from a user. */
  isTrial?: true;
  /** Only its text is wanted: more of it than is ever stored, and without asking an endpoint for scores. */
  keepsAllText?: true;
  /** The benchmark's grade. */
  results?: TestResults;
}

export interface ReadOptions {
  /** Tool results and edits are most of a transcript, so they are kept whole only if an assertion searches them. */
  keepsWholeText?: boolean;
  /** The id of the session to read, if the file has several. */
  part?: string;
  /** Replaces reading each file from the start. It may reuse objects, so readers must not mutate them. */
  records?: RecordSource;
  /** Parsed tool calls from earlier reads, keyed by their input. Parsing commands takes most of the time of a read. */
  callCache?: WeakMap<JsonObject, ToolCall>;
}

/** State that a caller keeps between reads of a growing log. */
export type RereadCache = Pick<ReadOptions, 'records' | 'callCache'>;

/** Where one agent keeps its logs. */
export interface LogFolder {
  agent: string;
  path: string;
  /** The files and folders in it that contain logs. If a session's logs are in two, `transcriptsForFolder` must join them. */
  logPaths(): string[];
  /** The number of days after which the agent deletes a transcript, and the setting that controls it. */
  retention?(): { days: number; setting: string } | null;
}

export interface Format {
  /** An id ending in `-stream` marks the output that an agent prints while it also saves a fuller transcript. */
  id: string;
  /** Whether this record could only have come from this format. */
  recognises(record: JsonObject): boolean;
  /**
   * Text near the start of this format's records, by which a log that cannot be parsed is still reported. Not needed if
   * they have a `role` or `type` of `user` or `assistant`.
   */
  markerRegex?: RegExp;
  /** Recognises a file that is not JSON from its first characters. */
  recognisesFile?(start: string, path: string): boolean;
  /** Recognises an SQLite database that the user named, from the names of its tables. */
  recognisesTables?(names: string[]): boolean;
  /** Other formats extend this one, so it is chosen only if none of them matches. */
  isFallback?: true;
  read(path: string, relatedFiles: string[], options?: ReadOptions): Session;
  /** Lists the sessions in a file that can have several. Calls `onProblem` if it has others that cannot be read. */
  parts?(path: string, onProblem: (message: string) => void): SessionInFile[];
  /** Other files that repeat sessions of this one, and so are skipped. */
  copiesInFiles?(path: string): string[];
  /** The folder that the agent ran in, if it can be found without reading the whole log. */
  workingFolder?(path: string, part?: string): string | null;
  defaultFolders?(environment: EnvironmentVariables): LogFolder[];
  /** Returns a function that finds a transcript's related files. That function may cache folder listings. */
  relatedFileFinder?(): (path: string) => string[];
  /** The transcripts elsewhere that a folder's files belong to. */
  transcriptsForFolder?(folder: string): string[];
  /** Whether the agent keeps this file next to its logs. It may quote or copy a transcript, but is not one. */
  isAuxiliaryFile?(path: string): boolean;
}
