import { existsSync } from 'node:fs';
import type { FileProblem } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { isInside } from '../config/repository.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Discovery } from '../sources/discover.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NO_ANSWER } from './score-many.ts';

/** A session's folder of related files has the transcript's name without the extension. */
function isUnder(path: string, named: string): boolean {
  return isInside(path, named) || isInside(named, path.replace(/\.jsonl$/, ''));
}

/** Maps each given path to the items at or under it. Skips sub-agent logs, which belong to their transcript. */
export function byNamedPath<Item>(
  { named, transcripts }: Discovery,
  items: Item[],
  pathOf: (item: Item) => string,
): Map<string, Item[]> {
  const relatedFiles = new Set(transcripts.flatMap((transcript) => transcript.relatedFiles));
  const exact = groupBy(items, pathOf);
  const paths = [...named].filter((path) => !relatedFiles.has(path));
  return new Map(paths.map((path) => [path, exact.get(path) ?? items.filter((item) => isUnder(pathOf(item), path))]));
}

/** Returns a problem for each given path that produced neither a session nor an error. */
export function pathsWithoutSessions(
  inputs: Discovery,
  sessions: SessionSummary[],
  errors: FileProblem[],
): FileProblem[] {
  const accountedFor = [
    ...sessions.filter((each) => each.task_metrics.length > 0).map(({ source }) => source),
    ...errors.map(({ path }) => path),
  ];
  return [...byNamedPath(inputs, accountedFor, (path) => path)].flatMap(([path, found]) => {
    if (found.length > 0) return [];
    if (inputs.metricsFiles.includes(path))
      return { path, message: 'a metrics file, not a transcript; "obs health-report" and "obs receipt" read it' };
    const hasTranscript = inputs.transcripts.some((each) => isUnder(each.source ?? each.path, path));
    return { path, message: hasTranscript ? NO_ANSWER : 'no transcript in this folder' };
  });
}

export function emptyLogFolders({ env }: Workspace): FileProblem[] {
  const folders = defaultLogFolders(env).map(({ path }) => path);
  const present = folders.filter(existsSync);
  const message = 'no session to score in the default log folder; give the path of a transcript, or see "obs doctor"';
  return (present.length > 0 ? present : folders.slice(0, 1)).map((path) => ({ path, message }));
}
