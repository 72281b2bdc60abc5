import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { errorMessageOf, type FileProblem, UserError } from '../base/errors.ts';
import { isFile } from './folders.ts';
import type { Format, Transcript } from './format.ts';
import { identifyFile } from './identify.ts';
import { FORMATS } from './registry.ts';
import { CONVERSATION_FILE_NAME } from './session-folder.ts';

export interface DiscoveredFiles {
  transcripts: Transcript[];
  metricsFiles: string[];
  /** Files whose names suggest that their folder is a benchmark trial. */
  resultFiles: string[];
  /** Empty logs found in folders. A run that crashes at startup leaves one. */
  emptyLogs: string[];
  problems: FileProblem[];
  /** The resolved paths that the user gave. A problem with one of these is an error, not a warning. */
  named: Set<string>;
}

const TRIAL_RESULT_FILE_REGEX = /^(?:results?\.json|reward\.(?:txt|json))$/;
/** A file with such a name is treated as a metrics file even if its content is damaged. */
const METRICS_FILE_NAME_REGEX = /^[0-9a-f]{16}[.\w]*-[0-9a-f]{8}\.json$/;
const SKIPPED_FOLDERS = new Set(['node_modules', '.git']);

class FolderWalker {
  readonly found: DiscoveredFiles = {
    transcripts: [],
    metricsFiles: [],
    resultFiles: [],
    emptyLogs: [],
    problems: [],
    named: new Set(),
  };
  /** Logs that belong to another transcript. */
  readonly claimed: Set<string> = new Set();
  /** Real paths, so that symbolic links cannot cause a loop or add a file twice. */
  private readonly visited: Set<string> = new Set();
  private readonly relatedFileFinders: Map<Format, ((path: string) => string[]) | undefined> = new Map(
    FORMATS.map((format) => [format, format.relatedFileFinder?.()]),
  );

  addGivenPath(path: string): void {
    this.found.named.add(path);
    this.catchAsProblem(path, () => {
      const stats = statSync(path);
      if (stats.isDirectory()) {
        for (const owner of FORMATS.flatMap((format) => format.transcriptsForFolder?.(path) ?? []))
          this.catchAsProblem(owner, () => this.addFile(owner, false));
        this.addFolder(path);
      } else if (stats.isFile()) this.addFile(path, true);
      else throw new UserError('not a regular file');
    });
  }

  private catchAsProblem(path: string, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.found.problems.push({ path, message: errorMessageOf(error) });
    }
  }

  /** Returns false if the path was already visited. */
  private markVisited(realPath: string): boolean {
    return this.visited.size < this.visited.add(realPath).size;
  }

  private addFolder(folder: string): void {
    const real = realpathSync.native(folder);
    if (!this.markVisited(real)) return;
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      this.catchAsProblem(path, () => this.addFolderEntry(path, entry, real));
    }
  }

  private addFolderEntry(path: string, entry: Dirent, realFolder: string): void {
    const isLink = entry.isSymbolicLink();
    const target = isLink ? statSync(path, { throwIfNoEntry: false }) : entry;
    if (!target && (METRICS_FILE_NAME_REGEX.test(entry.name) || entry.name.endsWith('.jsonl')))
      throw new UserError('a link to a file that is gone');
    if (target?.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)) this.addFolder(path);
    if (target?.isFile() && !FORMATS.some((format) => format.isAuxiliaryFile?.(path)))
      this.addFile(path, false, isLink ? undefined : join(realFolder, entry.name));
  }

  private addFile(path: string, isNamed: boolean, realPath: string = realpathSync.native(path)): void {
    if (!this.markVisited(realPath) || this.claimed.has(path)) return;
    if (TRIAL_RESULT_FILE_REGEX.test(basename(path))) this.found.resultFiles.push(path);
    const identity = identifyFile(path, isNamed);
    if (identity.kind === 'transcript') {
      const { format } = identity;
      const relatedFiles = this.relatedFileFinders.get(format)?.(path).filter(isFile) ?? [];
      for (const file of relatedFiles) this.claimed.add(file);
      const parts = format.parts?.(path, (message) => this.found.problems.push({ path, message }));
      for (const part of parts ?? [undefined]) this.found.transcripts.push({ path, format, relatedFiles, part });
      for (const file of format.copiesInFiles?.(path) ?? []) this.claimed.add(file);
    } else if (identity.kind === 'metrics' || METRICS_FILE_NAME_REGEX.test(basename(path))) {
      // Any other extension means a temporary file left by an interrupted write.
      if (isNamed || path.endsWith('.json')) this.found.metricsFiles.push(path);
    } else if (isNamed || identity.damaged || basename(path) === CONVERSATION_FILE_NAME)
      throw new UserError(identity.cause);
    else if (identity.isEmptyLog) this.found.emptyLogs.push(path);
  }
}

/** Finds the transcripts and metrics files at or under the paths. Unrelated files in a folder are skipped. */
export function discover(paths: string[]): DiscoveredFiles {
  const walker = new FolderWalker();
  for (const path of paths) walker.addGivenPath(resolve(path));
  const { found, claimed } = walker;
  return { ...found, transcripts: found.transcripts.filter((transcript) => !claimed.has(transcript.path)) };
}
