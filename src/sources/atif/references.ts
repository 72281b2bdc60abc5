import { basename, dirname, join } from 'node:path';
import { asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { lastPathSegment } from '../../base/path.ts';
import { isFile } from '../folders.ts';
import { findInFirstRecords } from '../input/records.ts';

export function subAgentReferences(step: JsonObject): JsonObject[] {
  return asObjects(asObject(step.observation).results).flatMap((result) => asObjects(result.subagent_trajectory_ref));
}

/** Finds the file that a reference names, in the trajectory's folder only. A run's files often share a name prefix. */
export function findReferencedFile(from: string, reference: unknown): string | null {
  const name = lastPathSegment(asText(reference));
  const prefix = basename(from).slice(0, Math.max(0, basename(from).lastIndexOf('trajectory')));
  const files = /^[^.\0][^\0]*\.json$/.test(name) ? [prefix + name, name].map((each) => join(dirname(from), each)) : [];
  return files.find(isFile) ?? null;
}

/** The continuation files and sub-agent files of a trajectory, found recursively. */
export function findRelatedTrajectoryFiles(path: string): string[] {
  const files = new Set([path]);
  for (const file of files) {
    const trajectory = findInFirstRecords(file, (record) => record) ?? {};
    const references = asObjects(trajectory.steps).flatMap(subAgentReferences);
    for (const name of [trajectory.continued_trajectory_ref, ...references.map((each) => each.trajectory_path)])
      files.add(findReferencedFile(file, name) ?? path);
  }
  return [...files].slice(1);
}
