import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Filters } from '../../analysis/window.ts';
import type { Progress } from '../../pipeline/engine.ts';
import type { HealthViews } from '../../pipeline/health-views.ts';
import type { Folders } from '../figures.ts';
import { offeredFilters, sessionPart, viewPart } from './part-names.ts';
import { sessionSheet } from './session-sheet.ts';
import { viewOf } from './view.ts';

/** Large enough to compress well, and small enough to open at once. */
const PACK_CHARACTERS = 500_000;

export interface Pack {
  names: string[];
  /** A JSON list of the parts, as gzip in base64. */
  text: string;
}

/** Every choice that leaves some work. */
function choicesAmong(combinations: Filters[]): Filters[] {
  const offered = offeredFilters(combinations);
  let choices = combinations.map((each): Filters => Object.fromEntries(offered.map((name) => [name, each[name]])));
  for (const name of offered) choices = choices.flatMap((filters) => [filters, { ...filters, [name]: undefined }]);
  const distinct = new Map(choices.map((filters) => [viewPart(filters), filters]));
  distinct.delete(viewPart({}));
  return [...distinct.values()];
}

function* partsOf(choices: Filters[], views: HealthViews, folders: Folders): Generator<[name: string, part: object]> {
  for (const filters of choices) yield [viewPart(filters), viewOf(views.narrowedTo(filters), folders)];
  for (const [id, receipt] of views.receipts())
    yield [sessionPart(id), sessionSheet(receipt, views.whole.report.target, folders)];
}

async function packOf(parts: Map<string, string>): Promise<Pack> {
  const packed = await promisify(gzip)(`[${[...parts.values()].join()}]`, { chunkSize: PACK_CHARACTERS });
  return { names: [...parts.keys()], text: packed.toString('base64') };
}

/** The filtered views and the receipts. Unpacked they would be most of a page, and few are ever looked at. */
export async function packsOf(views: HealthViews, folders: Folders, progress?: Progress): Promise<Pack[]> {
  const choices = choicesAmong(views.combinations);
  const packs: Promise<Pack>[] = [];
  let [waiting, characters, done] = [new Map<string, string>(), 0, 0];
  for (const [name, part] of partsOf(choices, views, folders)) {
    const json = JSON.stringify(part);
    waiting.set(name, json);
    characters += json.length;
    progress?.(++done, choices.length + views.whole.sessions.length, 'Writing the page');
    if (characters < PACK_CHARACTERS) continue;
    packs.push(packOf(waiting));
    [waiting, characters] = [new Map(), 0];
    // Another thread compresses meanwhile. This takes in its results, and lets a progress display run.
    await nextTurn();
  }
  return Promise.all(waiting.size > 0 ? [...packs, packOf(waiting)] : packs);
}
