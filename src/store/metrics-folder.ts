import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { causeOf, errorCode, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import {
  makePrivateFolder,
  PRIVATE_FILE,
  removeTemporaryFiles,
  restrictMode,
  writeAtomically,
} from '../config/write-file.ts';
import {
  containsSession,
  fileName,
  fileStem,
  NewerFormatError,
  parseMetrics,
  serialiseMetrics,
} from '../metrics/file.ts';
import { mergeStoredVersions } from '../metrics/merge-stored.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { decodeText, MIB, readBytes } from '../sources/text-file.ts';
import { fileFingerprint } from './fingerprint.ts';

/** A string cannot be much longer. */
const MAX_METRICS_FILE_BYTES = 500 * MIB;

export interface SaveResult {
  /** The name of the file that holds the session: an earlier one if the transcript has since shrunk. */
  file: string;
  /** That file's stamp if it holds these very metrics. */
  stamp: string | null;
  /** The versions that it has outgrown. */
  removed: string[];
  /** What that file holds, which includes what only earlier versions knew. */
  metrics: SessionMetrics;
}

export function readMetricsFile(path: string): SessionMetrics {
  return parseMetrics(decodeText(readBytes(path, MAX_METRICS_FILE_BYTES)));
}

/** Null for a file that is missing or damaged. One from a newer obs is refused, so that it is never written over. */
function readExistingMetrics(path: string): SessionMetrics | null {
  try {
    return readMetricsFile(path);
  } catch (error) {
    if (error instanceof NewerFormatError) throw new NewerFormatError(path, error.version);
    return null;
  }
}

function hasContent(path: string, bytes: Uint8Array): boolean {
  return existsSync(path) && statSync(path).size === bytes.length && readFileSync(path).equals(bytes);
}

/** A name that obs picks may be taken by a link that came with a clone, or by a pipe. */
function checkIsFile(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new UserError(`cannot write ${path}: it is a link, or not a regular file`);
}

export function writeMetricsFile(path: string, metrics: SessionMetrics, widestMode: number = 0o777): void {
  const content = serialiseMetrics(metrics);
  checkIsFile(path);
  if (hasContent(path, content)) restrictMode(path, widestMode);
  else writeAtomically({ path, content, widestMode }, readExistingMetrics(path) !== null);
}

/** Of the same work: a later obs scored it, or it was read as a benchmark's trial, which its transcript alone does not show. */
function supersedes(stored: SessionSummary, session: SessionSummary): boolean {
  const wasTrial =
    stored.test_results?.from === 'harness' &&
    !session.test_results &&
    stored.scorer.version === session.scorer.version;
  return stored.scorer.version > session.scorer.version || wasTrial;
}

/** A folder of metrics files that keeps, of each session, only the versions that no other one contains. */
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

  /** Relative paths, at any depth: a colleague's folder can be copied in whole. */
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

  /** What the folder holds of this session. A damaged version is left for reports to name. */
  versionsOf(session: SessionSummary, skipped?: string): { name: string; earlier: SessionMetrics }[] {
    return [...new Set([...this.namesOf(fileStem(session)), fileName(session)])].flatMap((name) => {
      const earlier = name !== skipped && existsSync(this.pathOf(name)) ? readExistingMetrics(this.pathOf(name)) : null;
      return earlier ? [{ name, earlier }] : [];
    });
  }

  save(metrics: SessionMetrics, bytes: Uint8Array = serialiseMetrics(metrics)): SaveResult {
    const stem = fileStem(metrics);
    const file = fileName(metrics);
    const path = this.pathOf(file);
    const names = this.namesOf(stem);
    checkIsFile(path);
    const isUnchanged = hasContent(path, bytes);
    const versions = this.versionsOf(metrics, isUnchanged ? file : undefined);
    const fuller = versions.find(
      ({ earlier }) =>
        containsSession(earlier, metrics) && (!containsSession(metrics, earlier) || supersedes(earlier, metrics)),
    );
    if (fuller) return { file: fuller.name, stamp: null, removed: [], metrics: fuller.earlier };
    const merged = mergeStoredVersions(
      metrics,
      versions.map(({ earlier }) => earlier),
    );
    if (merged !== metrics) return this.save(merged);

    if (!isUnchanged)
      writeAtomically(
        { path, content: bytes, widestMode: this.isPrivate ? PRIVATE_FILE : undefined },
        versions.length > 0,
      );
    const removed = versions.flatMap(({ name, earlier }) =>
      name !== file && containsSession(metrics, earlier) ? name : [],
    );
    for (const name of removed) this.remove(name);
    this.namesByStem?.set(stem, [file, ...names.filter((name) => name !== file && !removed.includes(name))]);
    // Another process may already have replaced it with a fuller version.
    return { file, stamp: this.fingerprintOf(file), removed, metrics };
  }

  /** Null for a file that is gone. */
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

  private namesOf(stem: string): string[] {
    try {
      this.namesByStem ??= groupBy(this.prepareFolder(), (name) => name.replace(/-\w{8}\.json$/, ''));
    } catch (error) {
      throw new UserError(`cannot write to ${this.path}: ${causeOf(error)}`);
    }
    return this.namesByStem.get(stem) ?? [];
  }

  /** Makes the folder and clears out what killed runs left. Returns the names in it. */
  private prepareFolder(): string[] {
    if (this.isPrivate) makePrivateFolder(this.path);
    else mkdirSync(this.path, { recursive: true });
    removeTemporaryFiles(this.path);
    return readdirSync(this.path);
  }
}
