import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Filters } from '../../../../analysis/window.ts';
import type { Folders } from '../../../../render/figures.ts';
import { offeredFilters, sessionPartName, viewPartName } from '../../../../render/part-names.ts';
import type { Progress } from '../../../../workspace/engine.ts';
import type { HealthViews } from '../../filtered-reports.ts';
import { sessionDetails } from './session-details.ts';
import { buildReportView } from './view.ts';

/** Large enough to compress well, and small enough to decompress quickly. */
const PACK_CHARACTERS = 500_000;

export interface Pack {
  names: string[];
  /** A JSON array of the parts, gzipped and base64-encoded. */
  text: string;
}

/** Every combination of filters that matches at least one session. */
function filterChoices(combinations: Filters[]): Filters[] {
  const offered = offeredFilters(combinations);
  let choices = combinations.map((each): Filters => Object.fromEntries(offered.map((name) => [name, each[name]])));
  for (const name of offered) choices = choices.flatMap((filters) => [filters, { ...filters, [name]: undefined }]);
  const distinct = new Map(choices.map((filters) => [viewPartName(filters), filters]));
  distinct.delete(viewPartName({}));
  return [...distinct.values()];
}

function* partsOf(choices: Filters[], views: HealthViews, folders: Folders): Generator<[name: string, part: object]> {
  for (const filters of choices) yield [viewPartName(filters), buildReportView(views.filteredBy(filters), folders)];
  for (const [id, receipt] of views.receipts())
    yield [sessionPartName(id), sessionDetails(receipt, views.unfiltered.report.target, folders)];
}

async function compressPack(parts: Map<string, string>): Promise<Pack> {
  const packed = await promisify(gzip)(`[${[...parts.values()].join()}]`, { chunkSize: PACK_CHARACTERS });
  return { names: [...parts.keys()], text: packed.toString('base64') };
}

/** Compresses the filtered views and the receipts. They would be most of the file, and few are ever opened. */
export async function buildPacks(views: HealthViews, folders: Folders, progress?: Progress): Promise<Pack[]> {
  const choices = filterChoices(views.combinations);
  const packs: Promise<Pack>[] = [];
  let [pending, characters, done] = [new Map<string, string>(), 0, 0];
  for (const [name, part] of partsOf(choices, views, folders)) {
    const json = JSON.stringify(part);
    pending.set(name, json);
    characters += json.length;
    progress?.(++done, choices.length + views.unfiltered.sessions.length, 'Writing the page');
    if (characters < PACK_CHARACTERS) continue;
    packs.push(compressPack(pending));
    [pending, characters] = [new Map(), 0];
    // Compression runs on another thread. Yield to the event loop to collect its results and update the spinner.
    await nextTurn();
  }
  return Promise.all(pending.size > 0 ? [...packs, compressPack(pending)] : packs);
}
