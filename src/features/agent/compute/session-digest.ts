import { firstChars, lastChars, truncate } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { round, total, totalOfKnown } from '../../../base/numbers.ts';
import { oneLine } from '../../../base/one-line.ts';
import type { SessionMetrics } from '../../../metrics/schema.ts';
import type { SessionEvent } from '../../../session/session.ts';
import {
  buildDigestCandidates,
  type DigestCandidate,
  type DigestEntry,
  type DigestEntryKind,
} from './digest-entries.ts';

/** Each kind's relative share of the digest when not everything fits. Earlier kinds win ties. */
const DIGEST_SHARE_BY_KIND: Record<DigestEntryKind, number> = {
  goal: 6,
  dangerous: 6,
  shipped: 4,
  reply: 3,
  outcome: 3,
  message: 3,
  edit: 3,
  failed: 2,
  check: 2,
  finding: 1,
  step: 1,
};
/** The judge's JSON schema lists each line number four times, and some servers accept at most 500 enum values. */
const MAX_DIGEST_ENTRIES = 120;
const MAX_STEP_TEXT_LENGTH = 200;
const MAX_STEP_OUTPUT_LENGTH = 100;

export interface SessionDigest {
  totals: { tasks: number; steps: number; failed_steps: number; minutes: number | null; entries_left_out: number };
  log: DigestEntry[];
}

/** Reorders to first, last, middle, quarters and so on, so that any prefix of the result spans the whole session. */
function orderForEvenCoverage<Item>(items: Item[]): Item[] {
  const indexes = new Set([0, items.length - 1]);
  for (let parts = 2; indexes.size < Math.min(items.length, MAX_DIGEST_ENTRIES); parts *= 2)
    for (let part = 1; part < parts; part += 2) indexes.add(Math.round(((items.length - 1) * part) / parts));
  return [...indexes].map((at) => items[at] as Item);
}

function selectCandidates(candidates: DigestCandidate[]): DigestCandidate[] {
  const kinds = Object.keys(DIGEST_SHARE_BY_KIND);
  return [...groupBy(candidates, ({ kind }) => kind)]
    .flatMap(([kind, own]) =>
      orderForEvenCoverage(own).map((candidate, at) => ({ candidate, rank: at / DIGEST_SHARE_BY_KIND[kind] })),
    )
    .sort((a, b) => a.rank - b.rank || kinds.indexOf(a.candidate.kind) - kinds.indexOf(b.candidate.kind))
    .slice(0, MAX_DIGEST_ENTRIES)
    .map(({ candidate }) => candidate);
}

function truncateEntry(kind: DigestEntryKind, text: string, output: string, characters: number): string {
  if (kind !== 'goal' && kind !== 'reply' && kind !== 'message')
    return truncate(text, MAX_STEP_TEXT_LENGTH) + (output && ` => ${lastChars(output, MAX_STEP_OUTPUT_LENGTH)}`);
  const limit = Math.floor(characters / (kind === 'goal' ? 10 : 20));
  return text.length <= limit
    ? text
    : `${firstChars(text, Math.floor(0.7 * limit))} … ${lastChars(text, Math.floor(0.3 * limit))}`;
}

/**
 * Summarises a session for the judge in at most `characters` of JSON. `events` is empty if the transcript no longer
 * exists. `redact` returns one line for each text.
 */
export async function buildSessionDigest(
  metrics: SessionMetrics,
  events: SessionEvent[],
  characters: number,
  redact: (texts: string[]) => Promise<string[]>,
): Promise<SessionDigest> {
  const tasks = metrics.task_metrics;
  const candidates = buildDigestCandidates(metrics, events);
  const seconds = totalOfKnown(tasks.map((task) => task.wall_time));
  const totals = {
    tasks: tasks.length,
    steps: total(tasks.map((task) => task.tool_calls)),
    failed_steps: total(tasks.map((task) => task.failed_tool_calls)),
    minutes: seconds === null ? null : round(seconds / 60, 1),
    entries_left_out: candidates.length,
  };
  const chosen = selectCandidates(candidates);
  const redacted = await redact(chosen.flatMap(({ text, output = '' }) => [text, output]));
  let remaining = characters - JSON.stringify({ totals, log: [] }).length;
  const kept = new Map<DigestCandidate, DigestEntry>();
  for (const [at, candidate] of chosen.entries()) {
    const { line, kind } = candidate;
    const entry = {
      line,
      kind,
      text: oneLine(truncateEntry(kind, redacted[2 * at] ?? '', redacted[2 * at + 1] ?? '', characters)),
    };
    const size = JSON.stringify(entry).length + 1;
    if (size > remaining) continue;
    remaining -= size;
    kept.set(candidate, entry);
  }
  const log = candidates.flatMap((candidate) => kept.get(candidate) ?? []).sort((a, b) => a.line - b.line);
  return { totals: { ...totals, entries_left_out: candidates.length - log.length }, log };
}
