import type { Detection } from '../antipatterns/detect.ts';
import { type Memo, memoise } from '../base/memo.ts';
import type { EventLocation } from '../session/session.ts';
import { gatherEvidence } from '../tasks/evidence.ts';
import { judgedSpansOf } from '../tasks/judged-spans.ts';
import { concludeTask } from '../tasks/outcome.ts';
import type { Task, TaskWithTurns, Turn, Weakening } from '../tasks/task.ts';
import { isAnswered } from '../tasks/turns.ts';
import type { Finding, LogOutcome, TurnMetrics } from './schema.ts';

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

/** `span` is the work that the turn is judged on. */
function concludeTurn(turn: Turn, span: Task, weakening: Weakening | undefined): LogOutcome {
  const { outcomeReason, place, why, onlyNeedsTests } = concludeTask(span, weakening);
  return {
    reason: outcomeReason,
    why,
    line: place?.line ?? firstLineOf(turn),
    ...(place?.log && { log: place.log }),
    ...(onlyNeedsTests && { only_needs_tests: true as const }),
  };
}

/** The position of the turn that each piece of evidence is in. */
function locateInTurns(evidence: Set<EventLocation>, turns: Turn[]): Map<EventLocation, number> {
  const positions = new Map<EventLocation, number>();
  for (const [at, { events }] of evidence.size > 0 ? turns.entries() : [])
    for (const event of events) if (evidence.has(event)) positions.set(event, at);
  return positions;
}

/** How each turn of a task ended. A finding goes to the turn of its last piece of evidence. */
export function judgeTurnsOf(
  task: TaskWithTurns,
  detections: Detection[],
  memo?: Memo<Task, LogOutcome>,
): [Turn, TurnOutcome][] {
  const { turns } = task;
  const { deciding, spans, work } = judgedSpansOf(task);
  const weakenings = gatherEvidence(work).weakenings();
  const located = [...detections.flatMap(({ evidence }) => evidence), ...weakenings.map(({ step }) => step)];
  const turnAt = locateInTurns(new Set(located), turns);
  const findings = turns.map((): Finding[] => []);
  for (const detection of detections) {
    const at = detection.evidence.reduce((last, each) => Math.max(last, turnAt.get(each) ?? 0), 0);
    findings[at]?.push(detectionToFinding(detection));
  }
  return spans.map((span, at) => {
    const turn = turns[at] as Turn;
    if (!isAnswered(turn)) return [turn, { findings: findings[at] ?? [] }];
    const weakening = weakenings.find(({ step }) => turn === deciding || turnAt.get(step) === at);
    const log_outcome = memoise(memo, span, weakening, () => concludeTurn(turn, span, weakening));
    return [turn, { log_outcome, ...(turn === deciding && { decides_outcome: true }), findings: findings[at] ?? [] }];
  });
}
