import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digest } from '../base/digest.ts';
import { isSameJson, parseJson } from '../base/json.ts';
import { readTextFile } from '../sources/text-file.ts';
import { settingsSchema } from './schema.ts';
import { writePrivate } from './write-file.ts';

const folderCacheEntrySchema = z.object({
  /** The main checkout of the repository that contains the folder. */
  root: z.string().nullable(),
  /** Whether the folder is that checkout's top folder. */
  isRoot: z.boolean(),
  origin: z.string().nullable(),
  /** Null if the folder has no settings file. */
  settings: settingsSchema.nullable(),
});

/** The last known repository and settings of a folder in which sessions ran. */
export type FolderCacheEntry = z.infer<typeof folderCacheEntrySchema>;

export class FolderCache {
  private readonly path: string;

  constructor(dataFolder: string) {
    this.path = join(dataFolder, 'folders');
  }

  read(folder: string): FolderCacheEntry | null {
    const path = this.cacheFilePath(folder);
    return (existsSync(path) && folderCacheEntrySchema.safeParse(parseJson(readTextFile(path))).data) || null;
  }

  write(folder: string, entry: FolderCacheEntry): void {
    if (!isSameJson(entry, this.read(folder))) writePrivate(this.cacheFilePath(folder), JSON.stringify(entry));
  }

  remove(folder: string): void {
    rmSync(this.cacheFilePath(folder), { force: true });
  }

  private cacheFilePath(folder: string): string {
    return join(this.path, `${digest(folder)}.json`);
  }
}
