import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { total } from '../base/numbers.ts';
import type { Scorer, SessionSummary } from '../metrics/schema.ts';

function differenceFrom(current: Scorer, { scorer }: SessionSummary): string | null {
  if (scorer.version !== current.version) return `scoring version ${scorer.version}, not ${current.version}`;
  if (scorer.classifier !== current.classifier) return 'other exemplars or another classifier';
  return JSON.stringify(scorer.rules) === JSON.stringify(current.rules) ? null : 'other antipattern settings';
}

/** Says where pooled sessions were measured in ways that their stored facts cannot make up for. */
function scorerNotes(sessions: SessionSummary[], current: Scorer): string[] {
  return [...groupBy(sessions, (session) => differenceFrom(current, session))].flatMap(([difference, group]) =>
    difference === null ? [] : [`Includes ${plural(group.length, 'session')} scored with ${difference}.`],
  );
}

function coverageNotes(sessions: SessionSummary[]): string[] {
  const undated = sessions.filter((session) => session.time_source === 'file').length;
  const malformed = total(sessions.map((session) => session.totals.malformed_lines));
  const hidden = total(sessions.map((session) => session.totals.missing_sub_agent_logs));
  return [
    undated > 0 && `No timestamps in ${plural(undated, 'session')}: dated by the file's time.`,
    malformed > 0 && `Skipped ${plural(malformed, 'malformed line')}.`,
    hidden > 0 && `No log for ${plural(hidden, 'sub-agent run')}: steps and tokens spent there are not counted.`,
  ].filter((note) => note !== false);
}

/** What a reader has to know before trusting figures over these sessions. */
export function sessionNotes(sessions: SessionSummary[], scorer: Scorer): string[] {
  return [...scorerNotes(sessions, scorer), ...coverageNotes(sessions)];
}

export function billingNotes(sessions: SessionSummary[]): string[] {
  const count = sessions.filter((session) => session.totals.output_is_lower_bound).length;
  return count === 0 ? [] : [`Billed output is a lower bound: the logs of ${plural(count, 'session')} undercount it.`];
}
