import type { Detection } from '../antipatterns/detect.ts';
import type { EventLocation } from '../session/session.ts';
import { gatherEvidence } from '../tasks/evidence.ts';
import { judgedSpansOf } from '../tasks/judged-spans.ts';
import { concludeTask } from '../tasks/outcome.ts';
import type { TaskWithTurns, Turn } from '../tasks/task.ts';
import { isAnswered } from '../tasks/turns.ts';
import type { Finding, TurnMetrics } from './schema.ts';

export type TurnOutcome = Pick<TurnMetrics, 'log_outcome' | 'decides_outcome' | 'findings'>;

export function firstLineOf({ intent, responses, steps }: Turn): number {
  return (intent ?? responses[0] ?? steps[0])?.line ?? 1;
}

function detectionToFinding({ id, message, subject, evidence, actual, limit, advice }: Detection): Finding {
  // A finding's line numbers all refer to one file, so evidence from other logs is counted but not listed.
  const log = evidence.some((location) => location.log === null) ? null : (evidence[0]?.log ?? null);
  const lines = [...new Set(evidence.filter((location) => location.log === log).map((location) => location.line))];
  return {
    id,
    message,
    subject,
    lines: lines.sort((a, b) => a - b),
    ...(log !== null && { log }),
    actual,
    limit,
    advice,
  };
}

/** How each turn of a task ended. A finding goes to the turn of its last piece of evidence. */
export function judgeTurnsOf(task: TaskWithTurns, detections: Detection[]): [Turn, TurnOutcome][] {
  const { turns } = task;
  const turnAt = new Map<EventLocation, number>(turns.flatMap(({ events }, at) => events.map((event) => [event, at])));
  const findings = turns.map((): Finding[] => []);
  for (const detection of detections) {
    const at = detection.evidence.reduce((last, each) => Math.max(last, turnAt.get(each) ?? 0), 0);
    findings[at]?.push(detectionToFinding(detection));
  }
  const { deciding, spans, work } = judgedSpansOf(task);
  const weakenings = gatherEvidence(work).weakenings();
  return spans.map((span, at) => {
    const turn = turns[at] as Turn;
    if (!isAnswered(turn)) return [turn, { findings: findings[at] ?? [] }];
    const weakening = weakenings.find(({ step }) => turn === deciding || turnAt.get(step) === at);
    const { outcomeReason, place, why, onlyNeedsTests } = concludeTask(span, weakening);
    const log_outcome = {
      reason: outcomeReason,
      why,
      line: place?.line ?? firstLineOf(turn),
      ...(place?.log && { log: place.log }),
      ...(onlyNeedsTests && { only_needs_tests: true as const }),
    };
    return [turn, { log_outcome, ...(turn === deciding && { decides_outcome: true }), findings: findings[at] ?? [] }];
  });
}
