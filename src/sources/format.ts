import type { JsonObject } from '../base/json.ts';
import type { Session, ToolCall } from '../session/session.ts';
import type { TestResults } from '../session/test-results.ts';
import type { RecordSource } from './input/records.ts';

export type Environment = Record<string, string | undefined>;

/** One of several sessions in a file. */
export interface SessionInFile {
  id: string;
  /** When it last changed, where the file records that for each session. */
  written: number | null;
}

/** A transcript and the sub-agent logs that belong to it. */
export interface Transcript {
  path: string;
  format: Format;
  companions: string[];
  part?: SessionInFile;
  /** What results call it, where that is not its path. */
  source?: string;
  /** The request, for a log that leaves it out. */
  intent?: string;
  /** It is a benchmark's run, in which no message is a person's. */
  isTrial?: true;
  /** The grade that the benchmark gave it. */
  results?: TestResults;
}

export interface ReadOptions {
  /** Tool results and edits are most of a transcript, so they are kept whole only for an assertion that searches them. */
  keepsWholeText?: boolean;
  /** The id of the session to read, in a file of several. */
  part?: string;
  /** Stands in for reading each file whole. It may hand the same objects to a later read, so readers change none. */
  records?: RecordSource;
  /** What earlier reads made of each call's input in those records. Parsing its command is most of a read's work. */
  callCache?: WeakMap<JsonObject, ToolCall>;
}

/** What a caller keeps who reads one growing log again and again. */
export type RereadCache = Pick<ReadOptions, 'records' | 'callCache'>;

/** Where one agent keeps its logs. */
export interface LogFolder {
  agent: string;
  path: string;
  /** The files and folders in it that hold logs. A session's logs are never spread over two of them. */
  logPaths(): string[];
  /** After how many days the agent deletes a transcript, and the setting that says so. */
  retention?(): { days: number; setting: string } | null;
}

export interface Format {
  /** One that ends in `-stream` is what an agent prints while it also saves a fuller transcript. */
  id: string;
  /** Whether this record could only have come from this format. */
  recognises(record: JsonObject): boolean;
  /** The same for a file that is not JSON, given its first characters. */
  recognisesFile?(start: string, path: string): boolean;
  /** Other formats are built on this one, so it is chosen only where none of them shows. */
  isFallback?: true;
  read(path: string, relatedFiles: string[], options?: ReadOptions): Session;
  /** The sessions in a file that can hold several. */
  parts?(path: string): SessionInFile[];
  /** The folder that the agent ran in, where it can be found without reading the whole log. */
  workingFolder?(path: string, part?: string): string | null;
  defaultFolders?(environment: Environment): LogFolder[];
  /** Makes a function from a transcript to its sub-agents' logs, which may remember the folders it has seen. */
  relatedFileFinder?(): (path: string) => string[];
  /** The transcript that a folder of side data belongs to. */
  transcriptForFolder?(folder: string): string | null;
  /** Whether a file is an agent's side data, which may quote or repeat a transcript without being one. */
  isAuxiliaryFile?(path: string): boolean;
}
