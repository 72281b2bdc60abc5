import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { FILTER_NAMES, type Filters } from '../../../../analysis/window.ts';
import type { CwdAndHome } from '../../../../render/figures.ts';
import type { ReportPart } from '../../../../render/page-data.ts';
import { sessionPartName, viewPartName } from '../../../../render/part-names.ts';
import type { ProgressCallback } from '../../../../workspace/engine.ts';
import type { FilterableHealthData } from '../../filtered-reports.ts';
import { buildSessionDetails } from './session-details.ts';

/** Large enough to compress well, and small enough to decompress quickly. */
const CHARACTERS_PER_PACK = 500_000;

export interface CompressedPack {
  names: string[];
  /** A JSON array of the parts, gzipped and base64-encoded. */
  text: string;
}

/** Every combination of filters that matches at least one session. */
function filterChoices(combinations: Filters[]): Filters[] {
  let choices = combinations;
  for (const name of FILTER_NAMES) choices = choices.flatMap((filters) => [filters, { ...filters, [name]: undefined }]);
  const distinct = new Map(choices.map((filters) => [viewPartName(filters), filters]));
  distinct.delete(viewPartName({}));
  return [...distinct.values()];
}

function* generatePageParts(
  choices: Filters[],
  views: FilterableHealthData,
  reportFor: (filters: Filters) => ReportPart,
  folders: CwdAndHome,
): Generator<[name: string, part: object]> {
  for (const filters of choices) yield [viewPartName(filters), reportFor(filters)];
  for (const [id, receipt] of views.receipts())
    yield [sessionPartName(id), buildSessionDetails(id, receipt, views.target, folders)];
}

async function compressPack(parts: Map<string, string>): Promise<CompressedPack> {
  const packed = await promisify(gzip)(`[${[...parts.values()].join()}]`, { chunkSize: CHARACTERS_PER_PACK });
  return { names: [...parts.keys()], text: packed.toString('base64') };
}

/** Compresses the filtered views and the receipts. They would be most of the file, and few are ever opened. */
export async function buildPacks(
  views: FilterableHealthData,
  reportFor: (filters: Filters) => ReportPart,
  folders: CwdAndHome,
  progress?: ProgressCallback,
): Promise<CompressedPack[]> {
  const choices = filterChoices(views.combinations);
  const packs: Promise<CompressedPack>[] = [];
  let [pending, characters, done] = [new Map<string, string>(), 0, 0];
  for (const [name, part] of generatePageParts(choices, views, reportFor, folders)) {
    const json = JSON.stringify(part);
    pending.set(name, json);
    characters += json.length;
    progress?.(++done, choices.length + views.selection.scope.total_sessions, 'Writing the page');
    if (characters < CHARACTERS_PER_PACK) continue;
    packs.push(compressPack(pending));
    [pending, characters] = [new Map(), 0];
    // Compression runs on another thread. Yield to the event loop to collect its results and update the spinner.
    await nextTurn();
  }
  return Promise.all(pending.size > 0 ? [...packs, compressPack(pending)] : packs);
}
