import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { causeOf, errorCode, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { TEMPORARY_ENDING, writeWhole } from '../config/write-file.ts';
import { contains, fileName, fileStem, NewerFormatError, parseMetrics, serialiseMetrics } from '../metrics/file.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { withKeptResults } from '../metrics/test-results.ts';
import { stampOf } from './stamp.ts';

/** No write takes this long, so a temporary file of this age is a killed run's. */
const ABANDONED_AFTER_MS = 3_600_000;

export interface Saved {
  /** The name of the file that holds the session: an earlier one if the transcript has since shrunk. */
  file: string;
  /** That file's stamp if it holds these very metrics. */
  stamp: string | null;
  /** The versions that it has outgrown. */
  removed: string[];
  /** As saved, with the test results of the version that it replaced. */
  metrics: SessionMetrics;
}

export function readMetricsFile(path: string): SessionMetrics {
  return parseMetrics(new TextDecoder().decode(readFileSync(path)));
}

/** Null for a file that is missing or damaged. One from a newer obs is refused, so that it is never written over. */
function earlierAt(path: string): SessionMetrics | null {
  try {
    return readMetricsFile(path);
  } catch (error) {
    if (error instanceof NewerFormatError) throw new NewerFormatError(`${path}: ${error.message}`);
    return null;
  }
}

function holds(path: string, bytes: Uint8Array): boolean {
  return existsSync(path) && statSync(path).size === bytes.length && readFileSync(path).equals(bytes);
}

/** For the copy in a session directory. */
export function writeMetricsFile(path: string, metrics: SessionMetrics): void {
  const bytes = serialiseMetrics(metrics);
  if (!holds(path, bytes)) writeWhole(path, bytes, earlierAt(path) !== null);
}

/** A folder of metrics files that keeps, of each session, only the versions that no other one contains. */
export class MetricsFolder {
  readonly path: string;
  private namesByStem: Map<string, string[]> | null = null;

  constructor(path: string) {
    this.path = path;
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

  save(metrics: SessionMetrics, bytes: Uint8Array = serialiseMetrics(metrics)): Saved {
    const stem = fileStem(metrics);
    const file = fileName(metrics);
    const path = this.pathOf(file);
    const names = this.namesOf(stem);
    const isUnchanged = holds(path, bytes);
    // A damaged version is replaced if it has this name, and otherwise left for reports to name.
    const versions = [...new Set([...names, ...(existsSync(path) ? [file] : [])])].flatMap((name) => {
      const earlier = name === file && isUnchanged ? null : earlierAt(this.pathOf(name));
      return earlier ? [{ name, earlier }] : [];
    });
    const fuller = versions.find(({ earlier }) => contains(earlier, metrics) && !contains(metrics, earlier));
    if (fuller) return { file: fuller.name, stamp: null, removed: [], metrics };
    const withResults = withKeptResults(
      metrics,
      versions.map(({ earlier }) => earlier),
    );
    if (withResults !== metrics) return this.save(withResults);

    if (!isUnchanged) writeWhole(path, bytes, versions.length > 0);
    const removed = versions.flatMap(({ name, earlier }) => (name !== file && contains(metrics, earlier) ? name : []));
    for (const name of removed) this.remove(name);
    this.namesByStem?.set(stem, [file, ...names.filter((name) => name !== file && !removed.includes(name))]);
    // Another process may already have replaced it with a fuller version.
    return { file, stamp: this.stampOf(file), removed, metrics };
  }

  /** Null for a file that is gone. */
  stampOf(name: string): string | null {
    try {
      return stampOf([this.pathOf(name)]);
    } catch {
      return null;
    }
  }

  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
  }

  private namesOf(stem: string): string[] {
    try {
      this.namesByStem ??= groupBy(this.prepared(), (name) => name.replace(/-\w{8}\.json$/, ''));
    } catch (error) {
      throw new UserError(`cannot write to ${this.path}: ${causeOf(error)}`);
    }
    return this.namesByStem.get(stem) ?? [];
  }

  /** Makes the folder and clears out what killed runs left. Returns the names in it. */
  private prepared(): string[] {
    mkdirSync(this.path, { recursive: true });
    const names = readdirSync(this.path);
    for (const name of names.filter((each) => each.endsWith(TEMPORARY_ENDING))) {
      const written = statSync(this.pathOf(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - written > ABANDONED_AFTER_MS) this.remove(name);
    }
    return names;
  }
}
