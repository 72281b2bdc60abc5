import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { errorCode, errorMessageOf, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import {
  makePrivateFolder,
  PRIVATE_FILE_MODE,
  removeTemporaryFiles,
  restrictMode,
  writeAtomically,
} from '../config/write-file.ts';
import {
  containsAllWorkOf,
  metricsFileName,
  metricsFilePrefix,
  NewerFormatError,
  parseMetrics,
  serialiseMetrics,
  sessionKeysOf,
} from '../metrics/file.ts';
import { mergeStoredVersions } from '../metrics/merge-stored.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { decodeUtf8, MIB, readFileBytes } from '../sources/text-file.ts';
import { fileFingerprint } from './fingerprint.ts';

/** Close to the maximum length of a JavaScript string. */
const MAX_METRICS_FILE_BYTES = 500 * MIB;

export interface SaveResult {
  /** The name of the file that holds the session. This is an existing file if the transcript has shrunk. */
  file: string;
  /** The file's fingerprint. Null if an existing version was kept instead of these metrics. */
  fingerprint: string | null;
  /** Older versions that were deleted because the new one contains them. */
  removed: string[];
  /** The versions that the new one replaced, including one that had the same file name. */
  replaced: SessionMetrics[];
  /** The file's content, including facts merged from earlier versions. */
  metrics: SessionMetrics;
}

export function readMetricsFile(path: string, isKnownValid?: boolean): SessionMetrics {
  return parseMetrics(decodeUtf8(readFileBytes(path, MAX_METRICS_FILE_BYTES)), isKnownValid);
}

/** Null if the file is missing or corrupt. Throws for a file from a newer obs, so that it is never overwritten. */
function readExistingMetrics(path: string): SessionMetrics | null {
  try {
    return readMetricsFile(path);
  } catch (error) {
    if (error instanceof NewerFormatError) throw new NewerFormatError(path, error.version);
    return null;
  }
}

function fileContentEquals(path: string, bytes: Uint8Array): boolean {
  return existsSync(path) && statSync(path).size === bytes.length && readFileSync(path).equals(bytes);
}

/** A symlink from a cloned repository, or a pipe, may already have the name that obs chose. */
function checkIsFileOrAbsent(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new UserError(`cannot write ${path}: it is a link, or not a regular file`);
}

export function writeMetricsFile(path: string, metrics: SessionMetrics, widestMode: number = 0o777): void {
  const content = serialiseMetrics(metrics);
  checkIsFileOrAbsent(path);
  if (fileContentEquals(path, content)) restrictMode(path, widestMode);
  else writeAtomically({ path, content, widestMode }, readExistingMetrics(path) !== null);
}

/**
 * For two versions of the same work: whether the stored one was scored by a newer obs, or has a benchmark's grade that
 * the transcript alone lacks.
 */
function supersedes(stored: SessionSummary, session: SessionSummary): boolean {
  const wasTrial =
    stored.test_results?.from === 'harness' &&
    !session.test_results &&
    stored.scorer.version === session.scorer.version;
  return stored.scorer.version > session.scorer.version || wasTrial;
}

/** A folder of metrics files. A version of a session is kept only if no other version contains it. */
export class MetricsFolder {
  readonly path: string;
  private namesByStem: Map<string, string[]> | null = null;

  private readonly isPrivate: boolean;

  constructor(path: string, isPrivate: boolean) {
    this.path = path;
    this.isPrivate = isPrivate;
  }

  pathOf(name: string): string {
    return this.path + sep + name;
  }

  /** Lists relative paths recursively, so that a colleague's whole folder can be copied in. */
  list(inner: string = ''): string[] {
    let names: string[];
    try {
      names = readdirSync(this.pathOf(inner));
    } catch (error) {
      if (/^(?:ENOENT|ENOTDIR|ELOOP)$/.test(errorCode(error) ?? '')) return [];
      throw error;
    }
    return names.sort().flatMap((name) => (name.endsWith('.json') ? inner + name : this.list(inner + name + sep)));
  }

  /** The stored versions of this session. Corrupt files are skipped here, and reports warn about them. */
  readStoredVersions(session: SessionSummary, skipped?: string): { name: string; earlier: SessionMetrics }[] {
    const keys = [session.session_key, ...(session.earlier_keys ?? []).map(({ key }) => key)];
    const names = keys.flatMap((session_key) => this.fileNamesWithStem(metricsFilePrefix({ ...session, session_key })));
    return [...new Set([...names, metricsFileName(session)])].flatMap((name) => {
      const earlier = name !== skipped && existsSync(this.pathOf(name)) ? readExistingMetrics(this.pathOf(name)) : null;
      return earlier ? [{ name, earlier }] : [];
    });
  }

  save(metrics: SessionMetrics, bytes: Uint8Array = serialiseMetrics(metrics)): SaveResult {
    const stem = metricsFilePrefix(metrics);
    const file = metricsFileName(metrics);
    const path = this.pathOf(file);
    const names = this.fileNamesWithStem(stem);
    checkIsFileOrAbsent(path);
    const isUnchanged = fileContentEquals(path, bytes);
    const versions = this.readStoredVersions(metrics, isUnchanged ? file : undefined);
    const keys = sessionKeysOf(metrics);
    // A version under any other key was made from just one of the session's logs.
    const whole = versions.filter(({ earlier }) => keys.includes(earlier.session_key));
    const fuller = whole.find(
      ({ earlier }) =>
        containsAllWorkOf(earlier, metrics) && (!containsAllWorkOf(metrics, earlier) || supersedes(earlier, metrics)),
    );
    if (fuller) return { file: fuller.name, fingerprint: null, removed: [], replaced: [], metrics: fuller.earlier };
    const merged = mergeStoredVersions(
      metrics,
      whole.map(({ earlier }) => earlier),
    );
    if (merged !== metrics) return this.save(merged);

    if (!isUnchanged)
      writeAtomically(
        { path, content: bytes, widestMode: this.isPrivate ? PRIVATE_FILE_MODE : undefined },
        versions.length > 0,
      );
    const replaced = versions.filter(({ name, earlier }) => name === file || containsAllWorkOf(metrics, earlier));
    const removed = replaced.flatMap(({ name }) => (name === file ? [] : name));
    for (const name of removed) this.remove(name);
    this.namesByStem?.set(stem, [file, ...names.filter((name) => name !== file && !removed.includes(name))]);
    // The fingerprint is null if another process has already replaced the file with a longer version.
    return {
      file,
      fingerprint: this.fingerprintOf(file),
      removed,
      replaced: replaced.map(({ earlier }) => earlier),
      metrics,
    };
  }

  /** Null if the file does not exist. */
  fingerprintOf(name: string): string | null {
    try {
      return fileFingerprint([this.pathOf(name)]);
    } catch {
      return null;
    }
  }

  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
  }

  private fileNamesWithStem(stem: string): string[] {
    try {
      this.namesByStem ??= groupBy(this.prepareFolder(), (name) => name.replace(/-\w{8}\.json$/, ''));
    } catch (error) {
      throw new UserError(`cannot write to ${this.path}: ${errorMessageOf(error)}`);
    }
    return this.namesByStem.get(stem) ?? [];
  }

  /** Creates the folder, removes abandoned temporary files, and returns the names in it. */
  private prepareFolder(): string[] {
    if (this.isPrivate) makePrivateFolder(this.path);
    else mkdirSync(this.path, { recursive: true });
    removeTemporaryFiles(this.path);
    return readdirSync(this.path);
  }
}
