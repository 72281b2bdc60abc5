import { retryLoop } from '../antipatterns/retry-loop.ts';
import { round, shareOf, totalOfKnown } from '../base/numbers.ts';
import { lastPathSegment } from '../base/path.ts';
import type { Finding, StepFigures } from '../metrics/schema.ts';
import { isProductiveStep } from '../metrics/step-metrics.ts';
import { USD_DIGITS } from '../prices/spend.ts';
import { isPushback } from '../signals/signal.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import type { TaskCosts } from './task-costs.ts';
import type { TaskWithSteps } from './task-steps.ts';

export const WASTE_KINDS = ['failures', 'repeats', 'rework'] as const;
type WasteKind = (typeof WASTE_KINDS)[number];

const MAX_COSTLIEST_LISTED = 5;

/** The tokens of each of some steps. Null where the log does not record them. */
export type StepTokens = (number | null)[];

/** What one task wasted. */
export interface TaskWaste {
  entry: TaskInSession;
  costs: TaskCosts;
  /** Each step has at most one kind of waste. */
  kinds: Record<WasteKind, StepTokens>;
  loops: { finding: Finding; tokens: number | null }[];
}

export interface StepCost {
  steps: number;
  tokens: number | null;
  /** As a share of all the tokens that the tasks added. */
  share: number | null;
  /** Their share of their tasks' spend. */
  usd: number | null;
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
  usd: number | null;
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

function tokensOf(steps: StepFigures[]): StepTokens {
  return steps.map((step) => step.tokens);
}

function findRetryLoops({ task, steps }: TaskWithSteps): TaskWaste['loops'] {
  const findings = task.antipatterns_detected.includes(retryLoop.id) ? task.findings : [];
  return findings
    .filter(({ id }) => id === retryLoop.id)
    .map((finding) => {
      // In a chat log, calls made together share a line.
      const tries = steps.filter(
        ({ log, line, status, check }) =>
          log === finding.log && finding.lines.includes(line) && (status === 'failed' || check === 'failed'),
      );
      return { finding, tokens: totalOfKnown(tokensOf(tries)) };
    });
}

export function findWaste(withSteps: TaskWithSteps, costs: TaskCosts): TaskWaste {
  const { steps, ...entry } = withSteps;
  const kinds = {
    failures: tokensOf(steps.filter((step) => step.status === 'failed')),
    repeats: tokensOf(steps.filter((step) => step.status !== 'failed' && step.repeat)),
    rework: tokensOf(reworkStepsOf(withSteps)),
  };
  return { entry, costs, kinds, loops: findRetryLoops(withSteps) };
}

export function priceOfTokens(tokens: number | null, { usdPerToken }: TaskCosts): number | null {
  return tokens === null || usdPerToken === null ? null : tokens * usdPerToken;
}

export function computeStepCost(steps: StepTokens, allTokens: number | null, usd: number | null): StepCost {
  const tokens = allTokens === null || steps.length > 0 ? totalOfKnown(steps) : 0;
  return { steps: steps.length, tokens, share: shareOf(tokens, allTokens), usd: round(usd, USD_DIGITS) };
}

export function computeWaste(wasted: TaskWaste[], allTokens: number | null): WasteBreakdown {
  const [failures = [], repeats = [], rework = []] = WASTE_KINDS.map((kind) =>
    wasted.flatMap(({ kinds }) => kinds[kind]),
  );
  const usdOf = (kind: WasteKind): number | null =>
    totalOfKnown(wasted.map(({ kinds, costs }) => priceOfTokens(totalOfKnown(kinds[kind]) ?? 0, costs)));
  const usd = WASTE_KINDS.map(usdOf);
  return {
    ...computeStepCost(failures.concat(repeats, rework), allTokens, totalOfKnown(usd)),
    failures: computeStepCost(failures, allTokens, usd[0] ?? null),
    repeats: computeStepCost(repeats, allTokens, usd[1] ?? null),
    rework: computeStepCost(rework, allTokens, usd[2] ?? null),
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

function pickCostliest<Candidate extends Pick<CostlySteps, 'steps' | 'tokens'>>(candidates: Candidate[]): Candidate[] {
  return candidates
    .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0) || b.steps - a.steps)
    .slice(0, MAX_COSTLIEST_LISTED);
}

export function costliestRetryLoops(wasted: TaskWaste[]): CostlySteps[] {
  const candidates = wasted.flatMap(({ entry, costs, loops }) =>
    loops.map(({ finding, tokens }) => ({ entry, costs, finding, steps: finding.actual, tokens })),
  );
  return pickCostliest(candidates).map(({ entry, costs, finding: { lines, log, subject }, steps, tokens }) => ({
    ...buildLogLocation(entry, { line: lines[0] ?? entry.task.line, log }),
    steps,
    tokens,
    usd: round(priceOfTokens(tokens, costs), USD_DIGITS),
    subject,
  }));
}

export function mostWastefulTasks(wasted: TaskWaste[]): CostlySteps[] {
  const candidates = wasted.map(({ entry, costs, kinds }) => {
    const steps = kinds.failures.concat(kinds.repeats, kinds.rework);
    return { entry, costs, steps: steps.length, tokens: totalOfKnown(steps) };
  });
  return pickCostliest(candidates.filter(({ steps }) => steps > 0)).map(({ entry, costs, steps, tokens }) => ({
    ...buildLogLocation(entry, entry.task),
    steps,
    tokens,
    usd: round(priceOfTokens(tokens, costs), USD_DIGITS),
    subject: entry.task.user_intent,
  }));
}
