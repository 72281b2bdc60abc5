import { resolve } from 'node:path';
import { type Discovery, discover } from '../sources/discover.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import type { Workspace } from './workspace.ts';

/** What is under the paths or, with none, in the default log folders of the agents that are installed. */
export function findInputs(paths: string[], { env, cwd }: Workspace): Discovery {
  if (paths.length > 0) return discover(paths.map((path) => resolve(cwd, path)));
  return { ...discover(defaultLogFolders(env).flatMap((folder) => folder.places())), named: new Set() };
}
