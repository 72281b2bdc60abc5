import type { ShownEntry } from '../render/conversation.ts';
import type { TaskDetails } from '../render/page-data.ts';
import { findTermRanges, type SearchQuery } from '../search/query.ts';
import { isPushback } from '../signals/signal.ts';
import type { UrlState } from './url-state.ts';

function textOf(entry: ShownEntry): string {
  return (entry.kind === 'step' ? entry.error : entry.kind === 'folded' ? '' : entry.text) ?? '';
}

function unfoldEntries({ entries }: TaskDetails): ShownEntry[] {
  return entries.flatMap((entry): ShownEntry[] => (entry.kind === 'folded' ? entry.entries : [entry]));
}

/** Whether the entry is a reason for its session to be in the set with this key. */
function isEvidenceFor(set: string, entry: ShownEntry): boolean {
  switch (entry.kind) {
    case 'finding':
      return set === `habit:${entry.rule}`;
    case 'message': {
      const signal = entry.labels?.signal;
      return set === 'reaction:pushback' ? signal !== undefined && isPushback(signal) : set === `reaction:${signal}`;
    }
    case 'step':
      return set === 'failed-steps' && typeof entry.status !== 'string' && entry.status.tone === 'bad';
    default:
      return set === 'reaction:interruption' && entry.kind === 'note';
  }
}

/**
 * The entry that the address points to. For a line, that is the entry there or else the first one after it. A label may
 * have moved the line to another task since the link was made, and several entries can share a line.
 */
export function findTarget(
  tasks: TaskDetails[],
  { task, line: given, find }: UrlState,
  query: SearchQuery | null,
): ShownEntry | undefined {
  const named = tasks.filter(({ number }) => String(number) === task);
  if (!given) return find ? named.flatMap(unfoldEntries).find((entry) => isEvidenceFor(find, entry)) : undefined;
  const line = Number(given);
  const all = [...named, ...tasks].flatMap(unfoldEntries).filter((entry) => entry.kind !== 'message' || !entry.inTask);
  const onLine = all.filter((entry) => entry.line === line);
  const matching = query ? onLine.find((entry) => findTermRanges(textOf(entry), query).length > 0) : undefined;
  return matching ?? onLine[0] ?? all.find((entry) => entry.line > line);
}
