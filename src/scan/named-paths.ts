import { existsSync } from 'node:fs';
import { SuggestedCommands } from '../analysis/suggested-commands.ts';
import type { FileProblem } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { isInside } from '../config/repository.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { DiscoveredFiles } from '../sources/discover.ts';
import { defaultLogFolders, FORMATS } from '../sources/registry.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NO_ANSWER_MESSAGE } from './score-many.ts';

/** Whether `path` is under `named`, or `named` is in the transcript's folder of related files. */
function belongsToGivenPath(path: string, named: string): boolean {
  return isInside(path, named) || isInside(named, path.replace(/\.jsonl$/, ''));
}

/** Maps each given path to the items at or under it. Skips sub-agent logs, which belong to their transcript. */
export function groupByGivenPath<Item>(
  { named, transcripts }: DiscoveredFiles,
  items: Item[],
  pathOf: (item: Item) => string,
): Map<string, Item[]> {
  const relatedFiles = new Set(transcripts.flatMap((transcript) => transcript.relatedFiles));
  const exact = groupBy(items, pathOf);
  const paths = [...named].filter((path) => !relatedFiles.has(path));
  return new Map(
    paths.map((path) => {
      const owners = FORMATS.flatMap((format) => format.transcriptsForFolder?.(path) ?? []);
      const isOwn = (item: Item): boolean => owners.includes(pathOf(item)) || belongsToGivenPath(pathOf(item), path);
      return [path, exact.get(path) ?? items.filter(isOwn)];
    }),
  );
}

/** Returns a problem for each given path that produced neither a session nor an error. */
export function problemsForEmptyPaths(
  inputs: DiscoveredFiles,
  sessions: SessionSummary[],
  errors: FileProblem[],
  cwd: string,
): FileProblem[] {
  const accountedFor = [
    ...sessions.filter((each) => each.task_metrics.length > 0).map(({ source }) => source),
    ...errors.map(({ path }) => path),
  ];
  return [...groupByGivenPath(inputs, accountedFor, (path) => path)].flatMap(([path, found]) => {
    if (found.length > 0) return [];
    if (inputs.metricsFiles.includes(path)) {
      const command = new SuggestedCommands({}, cwd).plain('receipt', [path]);
      return { path, message: `a metrics file, not a transcript${command ? `; to read it: ${command}` : ''}` };
    }
    const hasTranscript = inputs.transcripts.some((each) => belongsToGivenPath(each.source ?? each.path, path));
    return { path, message: hasTranscript ? NO_ANSWER_MESSAGE : 'no transcript in this folder' };
  });
}

export function emptyLogFolderProblems({ env }: Workspace): FileProblem[] {
  const folders = defaultLogFolders(env).map(({ path }) => path);
  const present = folders.filter(existsSync);
  const message =
    'no session to score in the default log folder; give the path of a transcript, or see where logs are looked for: obs doctor';
  return (present.length > 0 ? present : folders.slice(0, 1)).map((path) => ({ path, message }));
}
