import { nameComplaint } from '../antipatterns/complaints.ts';
import { asObject } from '../base/json.ts';
import { pushbackWeightOf, reportsFailure } from './reactions.ts';
import type { Finding, Scorer, TurnSummary } from './schema.ts';

/** The faults that a task's complaints show. They are found on reading, so that a label adds or removes one. */
export function findComplaintFindings(
  reactions: TurnSummary[],
  turnsById: Map<string, TurnSummary>,
  { rules }: Scorer,
): Finding[] {
  return reactions.flatMap((turn) => {
    const { message } = turn;
    const cause = turnsById.get(message?.cause ?? '');
    if (!message || !cause) return [];
    const named = nameComplaint({
      weight: pushbackWeightOf(message),
      isFailureReport: reportsFailure(message),
      line: turn.line,
      cues: message.cues,
      answer: {
        claims: turn.claims,
        reverts: turn.reverts === true,
        undoes: cause.undone?.by === turn.id,
      },
      cause: {
        line: cause.line,
        replyLine: cause.reply?.line,
        changeLine: cause.last_change?.line,
        claims: cause.claims,
        changesFiles: cause.changes.length > 0,
        ranChange: cause.ran_change === true,
        ships: cause.ships === true,
        wasRepair:
          cause.message !== undefined &&
          (cause.message.cues.includes('broken') ||
            (pushbackWeightOf(cause.message) > 0 && reportsFailure(cause.message))),
      },
    });
    if (!named || asObject(rules.antipatterns)[named.rule.id] === false) return [];
    const { rule, lines } = named;
    return { id: rule.id, message: named.message, subject: '', lines, actual: 1, limit: 0, advice: rule.advice };
  });
}
