import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digest } from '../base/digest.ts';
import { isSameJson, parseJson } from '../base/json.ts';
import { readTextFile } from '../sources/text-file.ts';
import { settingsSchema } from './schema.ts';
import { writePrivate } from './write-file.ts';

const noteSchema = z.object({
  /** The main checkout of the repository that the folder lies in. */
  root: z.string().nullable(),
  /** Whether the folder is that checkout's top folder. */
  isRoot: z.boolean(),
  origin: z.string().nullable(),
  /** Null where it has no settings file. */
  settings: settingsSchema.nullable(),
});

/** What was last seen of a folder in which sessions ran. */
export type FolderNote = z.infer<typeof noteSchema>;

export class FolderNotes {
  private readonly path: string;

  constructor(dataFolder: string) {
    this.path = join(dataFolder, 'folders');
  }

  read(folder: string): FolderNote | null {
    const path = this.pathOf(folder);
    return (existsSync(path) && noteSchema.safeParse(parseJson(readTextFile(path))).data) || null;
  }

  write(folder: string, note: FolderNote): void {
    if (!isSameJson(note, this.read(folder))) writePrivate(this.pathOf(folder), JSON.stringify(note));
  }

  remove(folder: string): void {
    rmSync(this.pathOf(folder), { force: true });
  }

  private pathOf(folder: string): string {
    return join(this.path, `${digest(folder)}.json`);
  }
}
