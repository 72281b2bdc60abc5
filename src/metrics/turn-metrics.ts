import { mostCommon } from '../base/group.ts';
import { type Memo, memoise } from '../base/memo.ts';
import { round, totalOfKnown } from '../base/numbers.ts';
import { type ModelResponse, responsesOf, type Session, type SessionEvent, stepsOf } from '../session/session.ts';
import { buildRoleTable, buildSignalTable } from '../signals/signal.ts';
import { categoriseTask } from '../tasks/category.ts';
import { changesBehaviour } from '../tasks/changes.ts';
import { repeatedSteps } from '../tasks/repeats.ts';
import { findResumesAfterPause, type ResumeAfterPause } from '../tasks/resumes.ts';
import { findSelfCorrection } from '../tasks/self-correction.ts';
import type { JudgedTurn } from '../tasks/split.ts';
import type { TaskStep, Turn } from '../tasks/task.ts';
import { createStepTokenCounter, tokensAddedByResponse, uncachedTokensByResponse } from '../tasks/tokens.ts';
import { workingSecondsByTurn } from '../tasks/working-time.ts';
import { toBilledResponses } from './billing.ts';
import { buildConversationFields, type TextDetail } from './conversation-text.ts';
import type { TurnWithWork } from './derive-tasks.ts';
import { extractGitFacts, findLoggedBranch } from './git-facts.ts';
import { extractLessonFacts } from './lesson-facts.ts';
import type { Scorer, TurnMetrics } from './schema.ts';
import { buildStepMetrics, isProductiveStep, toStoredChanges } from './step-metrics.ts';
import { firstLineOf, type TurnOutcome } from './turn-outcomes.ts';
import { buildUnparsedCommandsField } from './unparsed-commands.ts';

export interface AnalysedTurn {
  judged: JudgedTurn;
  similarity: number | null;
  outcome: TurnOutcome;
}

/** What a turn's metrics take from the rest of the session, where a later turn can still change it. */
interface SessionContext extends Omit<AnalysedTurn, 'judged'> {
  startTime: number;
  seconds: number | null;
  branch: string | null;
  workingFolder: string | null;
  resumes: ResumeAfterPause[];
  responseTokens: (number | null)[];
  stepTokens: (number | null)[];
  /** For each step, the id of the first turn that undid it. */
  undoneBy: (string | null)[];
}

export interface TurnMetricsCache {
  workingSeconds: Memo<object, (number | null)[]>;
  turnMetrics: Memo<JudgedTurn, TurnWithWork>;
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

function measureTurn(judged: JudgedTurn, context: SessionContext, scorer: Scorer, detail: TextDetail): TurnWithWork {
  const { turn, claims, ships, undone } = judged;
  const { intent, events, steps, responses, reply } = turn;
  const { outcome, similarity } = context;
  const repeats = repeatedSteps(turn);
  const trace = steps.map((step, at) =>
    buildStepMetrics(
      step,
      {
        isRepeat: repeats.has(step),
        isUndone: context.undoneBy[at] !== null,
        tokens: context.stepTokens[at] ?? null,
      },
      detail,
    ),
  );
  const productive = trace.filter(isProductiveStep);
  const undoer = context.undoneBy.find((id) => id !== null);
  const selfCorrection = findSelfCorrection(turn);
  const unrecorded = steps.filter((step) => step.lacksStatus).length;
  const billed = toBilledResponses(responses);
  return {
    id: turnIdOf(turn),
    line: firstLineOf(turn),
    started_at: new Date(context.startTime).toISOString(),
    origin: intent?.origin ?? null,
    text: intent?.text ?? '',
    ...buildConversationFields(turn, detail),
    start_probability: judged.startProbability,
    ...buildMessageField(judged, scorer),
    model: mainModelOf(responses),
    ...outcome,
    ...(reply?.log === null && { reply: { line: reply.line } }),
    claims,
    ...summariseChanges(turn),
    ...(ships && { ships }),
    ...(steps.some((step) => step.isHandOff) && { hands_off: true }),
    ...(undone.isRevert && { reverts: true }),
    ...(undoer && { undone: { by: undoer, steps: productive.filter((step) => step.undone).length } }),
    category: categoriseTask(turn),
    ...(selfCorrection && { self_correction: { asked: selfCorrection.wasAsked } }),
    semantic_similarity: similarity,
    tokens_used: totalOfKnown([
      ...new Map(responses.map(({ id }, at) => [id, context.responseTokens[at] ?? null])).values(),
    ]),
    step_tokens: totalOfKnown(trace.map((step) => step.tokens)),
    wall_time: context.seconds,
    cost_usd: round(totalOfKnown(responses.map((response) => response.costUsd)), 6),
    tool_calls: steps.length,
    failed_tool_calls: steps.filter((step) => step.status === 'failed').length,
    ...(unrecorded > 0 && { unrecorded_statuses: unrecorded }),
    productive_steps: productive.length,
    response_count: billed.length,
    interruptions: countEvents(events, 'interruption'),
    rejections: countEvents(events, 'rejection'),
    ...buildUnparsedCommandsField(turn, scorer),
    resumes: context.resumes,
    ...extractGitFacts(turn, context.branch, context.workingFolder),
    lesson_facts: extractLessonFacts(turn),
    execution_trace: trace,
    responses: billed,
  };
}

/** Measures a session's turns. Their text is not yet redacted. `fallbackTime` replaces a missing timestamp. */
export function buildTurnMetrics(
  session: Session,
  turns: AnalysedTurn[],
  { scorer, detail }: { scorer: Scorer; detail: TextDetail },
  fallbackTime: number,
  cache?: TurnMetricsCache,
): TurnWithWork[] {
  const tokens =
    scorer.profile === 'reference'
      ? uncachedTokensByResponse(responsesOf(session.events))
      : tokensAddedByResponse(session.events);
  const tokensOfStep = createStepTokenCounter(stepsOf(session.events), tokens);
  const seconds = workingSecondsByTurn(
    turns.map(({ judged }) => judged.turn),
    cache?.workingSeconds,
  );
  const resumes = findResumesAfterPause(session.events);
  const undoneBy = new Map<TaskStep, string>();
  for (const { judged } of turns.toReversed())
    for (const step of judged.undone.steps) undoneBy.set(step, turnIdOf(judged.turn));
  return turns.map(({ judged, outcome, similarity }, at) => {
    const { intent, events, steps, responses } = judged.turn;
    const context: SessionContext = {
      outcome,
      similarity,
      startTime: intent?.time ?? events.find(({ time }) => time !== null)?.time ?? fallbackTime,
      seconds: seconds[at] ?? null,
      branch: findLoggedBranch(judged.turn, session.branches),
      workingFolder: session.workingFolder,
      resumes: responses.map((response) => resumes.get(response)).filter((resume) => resume !== undefined),
      responseTokens: responses.map(({ id }) => tokens.get(id) ?? null),
      stepTokens: steps.map(tokensOfStep),
      undoneBy: steps.map((step) => undoneBy.get(step) ?? null),
    };
    return memoise(cache?.turnMetrics, judged, context, () => measureTurn(judged, context, scorer, detail));
  });
}
