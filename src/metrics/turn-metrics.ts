import { mostCommon } from '../base/group.ts';
import { round, totalOfKnown } from '../base/numbers.ts';
import { type ModelResponse, responsesOf, type Session, type SessionEvent } from '../session/session.ts';
import { buildRoleTable, buildSignalTable } from '../signals/signal.ts';
import { categoriseTask } from '../tasks/category.ts';
import { changesBehaviour } from '../tasks/changes.ts';
import { repeatedSteps } from '../tasks/repeats.ts';
import { findResumesAfterPause } from '../tasks/resumes.ts';
import { findSelfCorrection } from '../tasks/self-correction.ts';
import type { JudgedTurn } from '../tasks/split.ts';
import type { TaskStep, Turn } from '../tasks/task.ts';
import { divideTokensAmongSteps, tokensAddedByResponse, uncachedTokensByResponse } from '../tasks/tokens.ts';
import { workingSecondsByTurn } from '../tasks/working-time.ts';
import { toBilledResponses } from './billing.ts';
import type { TurnWithWork } from './derive-tasks.ts';
import { extractLessonFacts } from './lesson-facts.ts';
import type { Scorer, TurnMetrics } from './schema.ts';
import { buildStepMetrics, isProductiveStep, toStoredChanges } from './step-metrics.ts';
import { firstLineOf, type TurnOutcome } from './turn-outcomes.ts';
import { buildUnparsedCommandsField } from './unparsed-commands.ts';

export interface AnalysedTurn extends JudgedTurn {
  similarity: number | null;
  outcome: TurnOutcome;
}

export function countEvents(events: SessionEvent[], kind: SessionEvent['kind']): number {
  return events.filter((event) => event.kind === kind).length;
}

function turnIdOf({ intent, responses, steps }: Turn): string {
  return intent?.id ?? responses[0]?.id ?? (steps[0] as TaskStep).responseId;
}

function buildMessageField({ turn, cues, blame }: JudgedTurn, { profile }: Scorer): Pick<TurnMetrics, 'message'> {
  if (!turn.message?.verdict.counts) return {};
  const { verdict, previousReply } = turn.message;
  return {
    message: {
      signal: verdict.signal,
      confidence: round(verdict.confidence),
      ...(verdict.labelled_by && { labelled_by: verdict.labelled_by }),
      probabilities: buildSignalTable((signal) => round(verdict.probabilities[signal])),
      opens: round(verdict.opensProbability),
      role: verdict.role,
      role_probabilities: buildRoleTable((role) => round(verdict.roleProbabilities[role])),
      previous_reply: previousReply,
      cues,
      ...(blame && profile === 'calibrated' && { blame: blame.probability, cause: turnIdOf(blame.cause) }),
    },
  };
}

/** What the turn did to the code, and what it ran after that. */
function summariseChanges({ steps }: Turn): Pick<TurnMetrics, 'changes' | 'last_change' | 'last_check' | 'ran_change'> {
  const lastChange = steps.findLastIndex(changesBehaviour);
  const checks = steps
    .slice(Math.max(0, lastChange))
    .flatMap((step) => step.checks.flatMap((check) => (check.passed === null ? [] : { step, check })));
  const last = checks.findLast(({ check }) => check.kind !== 'run') ?? checks.at(-1);
  const changeLine = steps.findLast(({ log }, at) => log === null && at <= lastChange)?.line;
  return {
    changes: toStoredChanges(steps.flatMap(({ changes }) => changes)),
    ...(changeLine !== undefined && { last_change: { line: changeLine } }),
    ...(last && {
      last_check: {
        kind: last.check.kind,
        result: last.check.passed ? 'passed' : 'failed',
        line: last.step.line,
        ...(last.step.log !== null && { log: last.step.log }),
      },
    }),
    ...(checks.some(({ check }) => check.kind === 'run' && check.passed) && { ran_change: true }),
  };
}

function mainModelOf(responses: ModelResponse[]): string | null {
  return mostCommon(responses.filter((response) => response.thread === null).map((response) => response.model));
}

/** Measures a session's turns. Their text is not yet cut or redacted. `fallbackTime` replaces a missing timestamp. */
export function buildTurnMetrics(
  session: Session,
  turns: AnalysedTurn[],
  scorer: Scorer,
  fallbackTime: number,
): TurnWithWork[] {
  const tokens =
    scorer.profile === 'reference'
      ? uncachedTokensByResponse(responsesOf(session.events))
      : tokensAddedByResponse(session.events);
  const stepTokens = divideTokensAmongSteps(
    turns.flatMap(({ turn }) => turn.steps),
    tokens,
  );
  const seconds = workingSecondsByTurn(turns.map(({ turn }) => turn));
  const resumes = findResumesAfterPause(session.events);
  const undoneBy = new Map(
    turns.flatMap(({ turn, undone }) => undone.steps.map((step) => [step, turn] as const)).reverse(),
  );
  return turns.map((analysed, at) => {
    const { turn, outcome, claims, ships, undone, similarity } = analysed;
    const { intent, events, steps, responses, reply } = turn;
    const repeats = repeatedSteps(turn);
    const trace = steps.map((step) =>
      buildStepMetrics(step, {
        isRepeat: repeats.has(step),
        isUndone: undoneBy.has(step),
        tokens: stepTokens.get(step) ?? null,
      }),
    );
    const productive = trace.filter(isProductiveStep);
    const undoer = steps.map((step) => undoneBy.get(step)).find(Boolean);
    const selfCorrection = findSelfCorrection(turn);
    const unrecorded = steps.filter((step) => step.lacksStatus).length;
    const billed = toBilledResponses(responses);
    return {
      id: turnIdOf(turn),
      line: firstLineOf(turn),
      started_at: new Date(
        intent?.time ?? events.find(({ time }) => time !== null)?.time ?? fallbackTime,
      ).toISOString(),
      origin: intent?.origin ?? null,
      text: intent?.text ?? '',
      start_probability: analysed.startProbability,
      ...buildMessageField(analysed, scorer),
      model: mainModelOf(responses),
      ...outcome,
      ...(reply?.log === null && { reply: { line: reply.line } }),
      claims,
      ...summariseChanges(turn),
      ...(ships && { ships }),
      ...(steps.some((step) => step.isHandOff) && { hands_off: true }),
      ...(undone.isRevert && { reverts: true }),
      ...(undoer && { undone: { by: turnIdOf(undoer), steps: productive.filter((step) => step.undone).length } }),
      category: categoriseTask(turn),
      ...(selfCorrection && { self_correction: { asked: selfCorrection.wasAsked } }),
      semantic_similarity: similarity,
      tokens_used: totalOfKnown([...new Set(responses.map(({ id }) => id))].map((id) => tokens.get(id) ?? null)),
      step_tokens: totalOfKnown(trace.map((step) => step.tokens)),
      wall_time: seconds[at] ?? null,
      cost_usd: round(totalOfKnown(responses.map((response) => response.costUsd)), 6),
      tool_calls: steps.length,
      failed_tool_calls: steps.filter((step) => step.status === 'failed').length,
      ...(unrecorded > 0 && { unrecorded_statuses: unrecorded }),
      productive_steps: productive.length,
      response_count: billed.length,
      interruptions: countEvents(events, 'interruption'),
      rejections: countEvents(events, 'rejection'),
      ...buildUnparsedCommandsField(turn, scorer),
      resumes: responses.flatMap((response) => resumes.get(response) ?? []),
      lesson_facts: extractLessonFacts(turn),
      execution_trace: trace,
      responses: billed,
    };
  });
}
