import { formatNames, plural } from '../base/excerpt.ts';
import { countOf, sumOf } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { distinctSessions } from './distinct-tasks.ts';
import { findOutdatedScorers, outdatedScorerNote } from './other-scorers.ts';
import type { Selection } from './selection.ts';

export function missingDataNotes(sessions: SessionSummary[]): string[] {
  const undated = countOf(sessions, (session) => session.time_source === 'file');
  const malformed = sumOf(sessions, (session) => session.totals.malformed_lines);
  const missingLogs = sumOf(sessions, (session) => session.totals.missing_sub_agent_logs);
  const unknown = sumOf(sessions, (session) => session.totals.unknown_records);
  const withoutStatuses = countOf(sessions, (session) => session.totals.unrecorded_statuses);
  return [
    undated > 0 && `No timestamps in ${plural(undated, 'session')}: dated by the file's time.`,
    malformed > 0 && `Skipped ${plural(malformed, 'malformed line')}.`,
    unknown > 0 && `Skipped ${plural(unknown, 'record')} of an unknown type. To see the types: obs doctor`,
    withoutStatuses > 0 &&
      `The logs of ${plural(withoutStatuses, 'session')} do not say whether every tool call worked.`,
    missingLogs > 0 && `No log for ${plural(missingLogs, 'sub-agent run')}, so that work is not counted.`,
  ].filter((note) => note !== false);
}

export function skippedLinesText({ damaged_lines = [], totals }: SessionSummary): string {
  const named = damaged_lines.map(({ line, log }) => (log ? `${log}:${line}` : String(line)));
  return `skipped ${plural(Math.max(totals.malformed_lines, named.length), 'line')}, not JSON in UTF-8: ${named.length === 1 ? 'line' : 'lines'} ${formatNames(named)}`;
}

export function undercountedOutputNotes(sessions: SessionSummary[]): string[] {
  const count = countOf(sessions, (session) => session.totals.output_is_lower_bound);
  return count === 0 ? [] : [`Token counts may be too low: output is undercounted in ${plural(count, 'session')}.`];
}

export const PARTIAL_INPUT_NOTE =
  'The billed input and cache tokens cover only some runs, and are lower bounds: the other runs ended without logging theirs.';

export const STEP_TOKENS_ONLY_NOTE = 'Some logs undercount output, so tokens per task counts only the tool calls.';

/** `earlierDays` are the days before the window that the report looks back to, if any. */
export function buildReportCaveats(selection: Selection, earlierDays: (string | null)[] = []): string[] {
  return [
    ...findOutdatedScorers(earlierDays, selection).map(outdatedScorerNote),
    ...missingDataNotes(distinctSessions(selection.current)),
  ];
}
