import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { causeOf, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { contains, fileName, fileStem, NewerFormatError, parseMetrics, serialiseMetrics } from '../metrics/file.ts';
import type { SessionMetrics } from '../metrics/schema.ts';

export function readMetricsFile(path: string): SessionMetrics {
  return parseMetrics(new TextDecoder().decode(readFileSync(path)));
}

/**
 * Writes beside the target and renames, so that a killed run leaves the old file or the new one. Waiting for the disk
 * is slow, and matters only when an earlier version is given up for this one.
 */
export function writeMetricsFile(path: string, metrics: SessionMetrics, replacesEarlier: boolean): void {
  const text = serialiseMetrics(metrics);
  try {
    if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, text, { fsync: replacesEarlier });
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
}

/** A folder of metrics files that keeps, of each session, only the versions that no other one contains. */
export class MetricsFolder {
  readonly path: string;
  private namesByStem: Map<string, string[]> | null = null;

  constructor(path: string) {
    this.path = path;
  }

  /** Relative paths, at any depth: a colleague's folder can be copied in whole. */
  list(): string[] {
    if (!existsSync(this.path)) return [];
    return readdirSync(this.path, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.json'))
      .sort();
  }

  /** Returns the name of the file that holds the session: an earlier one if the transcript has since shrunk. */
  save(metrics: SessionMetrics): string {
    const stem = fileStem(metrics);
    const name = fileName(metrics);
    const versions = this.versionsOf(stem, name);
    const fuller = versions.find(
      (version) => contains(version.metrics, metrics) && !contains(metrics, version.metrics),
    );
    if (fuller) return fuller.name;

    writeMetricsFile(join(this.path, name), metrics, versions.length > 0);
    const others = versions.filter((version) => version.name !== name);
    const outgrown = others.filter((version) => contains(metrics, version.metrics));
    for (const version of outgrown) this.remove(version.name);
    this.namesByStem?.set(stem, [
      name,
      ...others.filter((version) => !outgrown.includes(version)).map((version) => version.name),
    ]);
    return name;
  }

  remove(name: string): void {
    rmSync(join(this.path, name), { force: true });
  }

  private versionsOf(stem: string, ownName: string): { name: string; metrics: SessionMetrics }[] {
    try {
      this.namesByStem ??= groupBy(existsSync(this.path) ? readdirSync(this.path) : [], (name) =>
        name.replace(/-\w{8}\.json$/, ''),
      );
    } catch (error) {
      throw new UserError(`cannot write to ${this.path}: ${causeOf(error)}`);
    }
    return (this.namesByStem.get(stem) ?? []).flatMap((name) => {
      try {
        return [{ name, metrics: readMetricsFile(join(this.path, name)) }];
      } catch (error) {
        // A damaged version is replaced if it has this name, and otherwise left for reports to name.
        if (name === ownName && error instanceof NewerFormatError)
          throw new UserError(`${join(this.path, name)}: ${error.message}`);
        return [];
      }
    });
  }
}
