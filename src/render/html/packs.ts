import { gzipSync } from 'node:zlib';
import { FILTER_NAMES, type Filters } from '../../analysis/window.ts';
import type { HealthViews } from '../../pipeline/health-views.ts';
import type { Folders } from '../figures.ts';
import { sessionPart, viewPart } from './part-names.ts';
import { sessionSheet } from './session-sheet.ts';
import { viewOf } from './view.ts';

/** Large enough to compress well, and small enough to open at once. */
const PACK_CHARACTERS = 500_000;

export interface Pack {
  names: string[];
  /** A JSON list of the parts, as gzip in base64. */
  text: string;
}

/** Every choice that leaves some work. A filter with one name to offer would change nothing, and is not offered. */
function choicesAmong(combinations: Filters[]): Filters[] {
  const offered = FILTER_NAMES.filter((name) => new Set(combinations.map((each) => each[name])).size > 1);
  let choices = combinations.map((each): Filters => Object.fromEntries(offered.map((name) => [name, each[name]])));
  for (const name of offered) choices = choices.flatMap((filters) => [filters, { ...filters, [name]: undefined }]);
  const distinct = new Map(choices.map((filters) => [viewPart(filters), filters]));
  distinct.delete(viewPart({}));
  return [...distinct.values()];
}

function* partsOf(views: HealthViews, folders: Folders): Generator<[name: string, part: object]> {
  for (const filters of choicesAmong(views.combinations))
    yield [viewPart(filters), viewOf(views.narrowedTo(filters), folders)];
  for (const [id, receipt] of views.receipts())
    yield [sessionPart(id), sessionSheet(receipt, views.whole.report.target, folders)];
}

/** The filtered views and the receipts. Unpacked they would be most of a page, and few are ever looked at. */
export function packsOf(views: HealthViews, folders: Folders): Pack[] {
  const packs: Pack[] = [];
  let waiting = new Map<string, string>();
  let characters = 0;
  const close = (): void => {
    packs.push({ names: [...waiting.keys()], text: gzipSync(`[${[...waiting.values()].join()}]`).toString('base64') });
    [waiting, characters] = [new Map(), 0];
  };
  for (const [name, part] of partsOf(views, folders)) {
    const json = JSON.stringify(part);
    waiting.set(name, json);
    characters += json.length;
    if (characters >= PACK_CHARACTERS) close();
  }
  if (waiting.size > 0) close();
  return packs;
}
