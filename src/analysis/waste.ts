import { retryLoop } from '../antipatterns/retry-loop.ts';
import { shareOf, totalOfKnown } from '../base/numbers.ts';
import { lastPathSegment } from '../base/path.ts';
import type { StepFigures } from '../metrics/schema.ts';
import { isProductiveStep } from '../metrics/step-metrics.ts';
import { isPushback } from '../signals/signal.ts';
import type { TaskInSession } from './distinct-tasks.ts';

export const WASTE_KINDS = ['failures', 'repeats', 'rework'] as const;
type WasteKind = (typeof WASTE_KINDS)[number];

const MAX_COSTLIEST_LISTED = 5;

export interface TaskWithSteps<Step = StepFigures> extends TaskInSession {
  steps: Step[];
}

export interface StepCost {
  steps: number;
  tokens: number | null;
  /** As a share of all the tokens that the tasks added. */
  share: number | null;
}

export type WasteBreakdown = StepCost & Record<WasteKind, StepCost>;

/** A costly retry loop or task, and where to find it. */
export interface CostlySteps {
  session_id: string;
  task: number;
  /** The log that `line` refers to. */
  source: string;
  line: number;
  steps: number;
  tokens: number | null;
  /** The repeated call for a loop, or the user's request for a task. */
  subject: string;
}

/** Scoring version 5 marked no steps. It counted all productive steps between pushback and the user's next message. */
function reworkStepsOf({ task, steps }: TaskWithSteps): StepFigures[] {
  if (task.rework_steps !== undefined) return steps.filter((step) => step.rework);
  const productive = steps.filter(isProductiveStep);
  return task.user_signals.flatMap(({ signal, productive_steps_before: from }, at) =>
    isPushback(signal) ? productive.slice(from, task.user_signals[at + 1]?.productive_steps_before) : [],
  );
}

/** Each step has at most one kind of waste. */
function wastedStepsByKind(entry: TaskWithSteps): Record<WasteKind, StepFigures[]> {
  return {
    failures: entry.steps.filter((step) => step.status === 'failed'),
    repeats: entry.steps.filter((step) => step.status !== 'failed' && step.repeat),
    rework: reworkStepsOf(entry),
  };
}

function totalStepTokens(steps: StepFigures[]): number | null {
  return totalOfKnown(steps.map((step) => step.tokens));
}

export function computeStepCost(steps: StepFigures[], allTokens: number | null): StepCost {
  const tokens = allTokens === null || steps.length > 0 ? totalStepTokens(steps) : 0;
  return { steps: steps.length, tokens, share: shareOf(tokens, allTokens) };
}

export function computeWaste(entries: TaskWithSteps[], allTokens: number | null): WasteBreakdown {
  const wasted = entries.map(wastedStepsByKind);
  const costOf = (...kinds: WasteKind[]): StepCost =>
    computeStepCost(
      wasted.flatMap((each) => kinds.flatMap((kind) => each[kind])),
      allTokens,
    );
  return {
    ...costOf(...WASTE_KINDS),
    failures: costOf('failures'),
    repeats: costOf('repeats'),
    rework: costOf('rework'),
  };
}

/** A sub-agent's log path is relative to the folder of the session's transcript. */
export function resolveLogPath(source: string, log: string | undefined): string {
  return log === undefined ? source : source.slice(0, source.length - lastPathSegment(source).length) + log;
}

function buildLogLocation(
  { session, number }: TaskInSession,
  where: { line: number; log?: string },
): Pick<CostlySteps, 'session_id' | 'task' | 'source' | 'line'> {
  return {
    session_id: session.session_id,
    task: number,
    source: resolveLogPath(session.source, where.log),
    line: where.line,
  };
}

function pickCostliest(candidates: CostlySteps[]): CostlySteps[] {
  return candidates
    .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0) || b.steps - a.steps)
    .slice(0, MAX_COSTLIEST_LISTED);
}

export function costliestRetryLoops(entries: TaskWithSteps[]): CostlySteps[] {
  return pickCostliest(
    entries.flatMap((entry) =>
      entry.task.findings
        .filter(({ id }) => id === retryLoop.id)
        .map(({ lines, log, actual, subject }) => {
          // In a chat log, calls made together share a line.
          const tries = entry.steps.filter(
            (step) =>
              step.log === log && lines.includes(step.line) && (step.status === 'failed' || step.check === 'failed'),
          );
          return {
            ...buildLogLocation(entry, { line: lines[0] ?? entry.task.line, log }),
            steps: actual,
            tokens: totalStepTokens(tries),
            subject,
          };
        }),
    ),
  );
}

export function mostWastefulTasks(entries: TaskWithSteps[]): CostlySteps[] {
  return pickCostliest(
    entries.flatMap((entry) => {
      const steps = Object.values(wastedStepsByKind(entry)).flat();
      return steps.length === 0
        ? []
        : {
            ...buildLogLocation(entry, entry.task),
            steps: steps.length,
            tokens: totalStepTokens(steps),
            subject: entry.task.user_intent,
          };
    }),
  );
}
