import { digest, shortenDigest } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import type { ChangedFile, TaskStep } from '../tasks/task.ts';
import { stepSeconds } from '../tasks/working-time.ts';
import { buildErrorField, type TextDetail } from './conversation-text.ts';
import type { StepFigures, StepMetrics, TurnMetrics } from './schema.ts';

/** One item for each file and kind of change. A hash stands for the path, so that it can be shared without text. */
export function toStoredChanges(changes: ChangedFile[]): TurnMetrics['changes'] {
  return [...groupBy(changes, ({ kind, path }) => `${kind} ${path}`).values()].flatMap(([first]) =>
    first ? { kind: first.kind, file: shortenDigest(digest(first.path)) } : [],
  );
}

export function buildStepMetrics(
  step: TaskStep,
  { isRepeat, isUndone, tokens }: { isRepeat: boolean; isUndone: boolean; tokens: number | null },
  detail: TextDetail,
): StepMetrics {
  const results = step.checks.filter((check) => check.passed !== null);
  const noResult = step.checks.find((check) => check.noResult !== null)?.noResult;
  return {
    tool: step.tool,
    kind: step.toolKind,
    description: step.description,
    status: step.status,
    line: step.line,
    ...(step.log !== null && { log: step.log }),
    ...(step.thread !== null && { sub_agent: true }),
    ...(step.lacksStatus && { status_unrecorded: true }),
    ...(isRepeat && { repeat: true }),
    ...(results.length > 0 && {
      check: results.every((check) => check.passed) ? 'passed' : 'failed',
      check_kinds: [...new Set(results.map(({ kind }) => kind))],
    }),
    ...(noResult && { no_check_result: noResult }),
    ...buildErrorField(step, detail),
    ...(step.changes.length > 0 && { changes: toStoredChanges(step.changes) }),
    ...(isUndone && { undone: true }),
    seconds: stepSeconds(step),
    tokens,
  };
}

export function isProductiveStep({ status, status_unrecorded, repeat }: StepFigures): boolean {
  return (status === 'ok' || status_unrecorded === true) && !repeat;
}
