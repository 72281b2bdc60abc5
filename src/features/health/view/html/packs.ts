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

/** The default level takes twice as long, for a file that is a tenth smaller. */
const COMPRESSION_LEVEL = 3;

export interface CompressedPack {
  names: string[];
  /** A JSON array of the parts, gzipped and base64-encoded. */
  text: string;
}

/** Every combination of filters that matches at least one session, by its name. */
function listFilterChoices(combinations: Filters[]): Map<string, Filters> {
  let choices = combinations;
  for (const name of FILTER_NAMES) choices = choices.flatMap((filters) => [filters, { ...filters, [name]: undefined }]);
  return new Map(choices.map((filters) => [viewPartName(filters), filters]));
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
  const packed = await promisify(gzip)(`[${[...parts.values()].join()}]`, {
    chunkSize: CHARACTERS_PER_PACK,
    level: COMPRESSION_LEVEL,
  });
  return { names: [...parts.keys()], text: packed.toString('base64') };
}

/** Compresses the filtered views and the receipts. They would be most of the file, and few are ever opened. */
export async function buildPacks(
  views: FilterableHealthData,
  reportFor: (filters: Filters) => ReportPart,
  folders: CwdAndHome,
  progress?: ProgressCallback,
): Promise<{ packs: CompressedPack[]; sameViews: Record<string, string> }> {
  const choices: Filters[] = [];
  const sameViews: Record<string, string> = {};
  for (const [name, filters] of listFilterChoices(views.combinations)) {
    const simplest = viewPartName(views.withoutNeedlessAgent(filters));
    if (simplest !== name) sameViews[name] = simplest;
    else if (name !== viewPartName({})) choices.push(filters);
  }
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
  return { packs: await Promise.all(pending.size > 0 ? [...packs, compressPack(pending)] : packs), sameViews };
}
