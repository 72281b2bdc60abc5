import type { JsonObject } from '../base/json.ts';
import type { Session } from '../session/session.ts';

export type Environment = Record<string, string | undefined>;

/** A transcript and the sub-agent logs that belong to it. */
export interface Transcript {
  path: string;
  format: Format;
  companions: string[];
}

export interface ReadOptions {
  /** Tool results are most of a transcript, so they are kept whole only for an assertion that searches them. */
  keepsWholeOutput?: boolean;
}

export interface Format {
  id: string;
  /** Whether this record could only have come from this format. */
  recognises(record: JsonObject): boolean;
  read(path: string, companions: string[], options?: ReadOptions): Session;
  /** The folder that the agent ran in, found without reading the whole log. */
  workingFolder(path: string): string | null;
  /** Where the agent keeps its logs. */
  defaultFolders?(environment: Environment): string[];
  /** Makes a function from a transcript to its sub-agents' logs, which may remember the folders it has seen. */
  companionFinder?(): (path: string) => string[];
  /** The transcript that a folder of side data belongs to. */
  transcriptBeside?(folder: string): string | null;
  /** Whether a file is an agent's side data, which may quote a transcript without being one. */
  isSideData?(path: string): boolean;
}
