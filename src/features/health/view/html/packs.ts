import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { FILTER_NAMES, type Filters } from '../../../../analysis/window.ts';
import type { CwdAndHome } from '../../../../render/figures.ts';
import type { ReportPart } from '../../../../render/page-data.ts';
import { sessionPartName, viewPartName } from '../../../../render/part-names.ts';
import type { FilterableHealthData, ReceiptSource } from '../../filtered-reports.ts';
import { buildSessionDetails } from './session-details.ts';

/** Large enough to compress well, and small enough to decompress quickly. */
const CHARACTERS_PER_PACK = 500_000;

/** The fastest level, because compression is a large part of the time that a page takes to write. */
const COMPRESSION_LEVEL = 1;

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

async function compressPack(parts: Map<string, string>): Promise<CompressedPack> {
  const packed = await promisify(gzip)(`[${[...parts.values()].join()}]`, {
    chunkSize: CHARACTERS_PER_PACK / 2,
    level: COMPRESSION_LEVEL,
  });
  return { names: [...parts.keys()], text: packed.toString('base64') };
}

/** Builds and compresses one part for each item. They would be most of the file, and few are ever opened. */
async function packParts<Item>(
  items: Item[],
  build: (item: Item) => [name: string, part: object],
  onPart?: () => void,
): Promise<CompressedPack[]> {
  const packs: Promise<CompressedPack>[] = [];
  let [pending, characters] = [new Map<string, string>(), 0];
  for (const item of items) {
    const [name, part] = build(item);
    const json = JSON.stringify(part);
    pending.set(name, json);
    characters += json.length;
    onPart?.();
    if (characters < CHARACTERS_PER_PACK) continue;
    packs.push(compressPack(pending));
    [pending, characters] = [new Map(), 0];
    // Compression runs on another thread. Yield to the event loop to collect its results and update the spinner.
    await nextTurn();
  }
  return Promise.all(pending.size > 0 ? [...packs, compressPack(pending)] : packs);
}

export function packSessions(
  sessions: Pick<ReceiptSource, 'id' | 'load'>[],
  target: number,
  folders: CwdAndHome,
  onPart?: () => void,
): Promise<CompressedPack[]> {
  return packParts(
    sessions,
    ({ id, load }) => [sessionPartName(id), buildSessionDetails(id, load(), target, folders)],
    onPart,
  );
}

/** `sameViews` names, for each view that is left out, one that is the same. */
export async function packViews(
  views: FilterableHealthData,
  reportFor: (filters: Filters) => ReportPart,
): Promise<{ packs: CompressedPack[]; sameViews: Record<string, string> }> {
  const choices: Filters[] = [];
  const sameViews: Record<string, string> = {};
  for (const [name, filters] of listFilterChoices(views.combinations)) {
    const simplest = viewPartName(views.withoutNeedlessAgent(filters));
    if (simplest !== name) sameViews[name] = simplest;
    else if (name !== viewPartName({})) choices.push(filters);
    await nextTurn();
  }
  return { packs: await packParts(choices, (filters) => [viewPartName(filters), reportFor(filters)]), sameViews };
}
