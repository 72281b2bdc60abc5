import type { Detection } from '../antipatterns/detect.ts';
import { mostCommon } from '../base/group.ts';
import { round, totalOfKnown } from '../base/numbers.ts';
import { type ScoringSettings, scoreTask } from '../scoring/score-task.ts';
import { type ModelResponse, type SessionEvent, tookEffect } from '../session/session.ts';
import { buildSignalTable } from '../signals/signal.ts';
import { concludeTask } from '../tasks/outcome.ts';
import { OUTCOME_REASONS } from '../tasks/outcome-reasons.ts';
import { repeatedSteps } from '../tasks/repeats.ts';
import type { ResumeAfterPause } from '../tasks/resumes.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { divideTokensAmongSteps, tokensAddedByResponse, uncachedTokensByResponse } from '../tasks/tokens.ts';
import { stepSeconds, workingSeconds } from '../tasks/working-time.ts';
import { toBilledResponses } from './billing.ts';
import type { Finding, SignalMetrics, StepMetrics, TaskMetrics } from './schema.ts';

export interface AnalysedTask {
  task: Task;
  similarity: number | null;
  detections: Detection[];
}

export function countEvents(events: SessionEvent[], kind: SessionEvent['kind']): number {
  return events.filter((event) => event.kind === kind).length;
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

function buildStepMetrics(step: TaskStep, isRepeat: boolean, tokens: number | null): StepMetrics {
  const results = step.checks.filter((check) => check.passed !== null);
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
    ...(results.length > 0 && { check: results.every((check) => check.passed) ? 'passed' : 'failed' }),
    seconds: stepSeconds(step),
    tokens,
  };
}

function buildSignalMetrics(task: Task, productive: Set<SessionEvent>): SignalMetrics[] {
  const productiveBefore = new Map<SessionEvent, number>();
  let soFar = 0;
  for (const event of task.events) {
    if (productive.has(event)) soFar++;
    if (event.kind === 'prompt') productiveBefore.set(event, soFar);
  }
  return task.signals.map(({ message, previousReply, verdict }) => ({
    id: message.id,
    text: message.text,
    signal: verdict.signal,
    confidence: round(verdict.confidence),
    ...(verdict.labelled_by && { labelled_by: verdict.labelled_by }),
    probabilities: buildSignalTable((signal) => round(verdict.probabilities[signal])),
    previous_reply: previousReply,
    line: message.line,
    productive_steps_before: productiveBefore.get(message) ?? soFar,
  }));
}

/** Measures and scores a task. Its text is not yet cut or redacted. `fallbackTime` replaces a missing timestamp. */
export function buildTaskMetrics(
  { task, similarity, detections }: AnalysedTask,
  scoringSettings: ScoringSettings,
  fallbackTime: number,
  resumes: Map<ModelResponse, ResumeAfterPause>,
): Omit<TaskMetrics, 'lesson_facts' | 'work'> {
  const { intent, events, steps, responses } = task;
  const tokens =
    scoringSettings.profile === 'reference' ? uncachedTokensByResponse(responses) : tokensAddedByResponse(events);
  const stepTokens = divideTokensAmongSteps(steps, tokens);
  const repeats = repeatedSteps(task);
  const productive = new Set(steps.filter((step) => tookEffect(step) && !repeats.has(step)));
  const { outcomeReason, place, why, onlyNeedsTests } = concludeTask(task);
  const line = intent?.line ?? responses[0]?.line ?? 1;
  const model = mostCommon(responses.filter((response) => response.thread === null).map((response) => response.model));
  const unrecorded = steps.filter((step) => step.lacksStatus).length;
  const facts = {
    outcome: OUTCOME_REASONS[outcomeReason].outcome,
    outcome_reason: outcomeReason,
    attended: task.isAttended,
    semantic_similarity: similarity,
    tokens_used: totalOfKnown([...tokens.values()]),
    wall_time: workingSeconds(task),
    tool_calls: steps.length,
    productive_steps: productive.size,
    antipatterns_detected: [...new Set(detections.map((detection) => detection.id))],
    user_signals: buildSignalMetrics(task, productive),
  };
  const { user_signals, antipatterns_detected, outcome, outcome_reason, attended, ...measures } = facts;
  return {
    id: task.id,
    user_intent: intent?.text ?? '',
    line,
    started_at: new Date(
      intent?.time ?? events.find((event) => event.time !== null)?.time ?? fallbackTime,
    ).toISOString(),
    model,
    outcome,
    outcome_reason,
    attended,
    log_outcome: {
      reason: outcomeReason,
      why,
      line: place?.line ?? line,
      ...(place?.log && { log: place.log }),
      ...(onlyNeedsTests && { only_needs_tests: true }),
    },
    ...scoreTask(facts, scoringSettings),
    ...measures,
    step_tokens: totalOfKnown([...stepTokens.values()]),
    cost_usd: round(totalOfKnown(responses.map((response) => response.costUsd)), 6),
    failed_tool_calls: steps.filter((step) => step.status === 'failed').length,
    ...(unrecorded > 0 && { unrecorded_statuses: unrecorded }),
    interruptions: countEvents(events, 'interruption'),
    rejections: countEvents(events, 'rejection'),
    antipatterns_detected,
    findings: detections.map(detectionToFinding),
    user_signals,
    execution_trace: steps.map((step) => buildStepMetrics(step, repeats.has(step), stepTokens.get(step) ?? null)),
    resumes: responses.flatMap((response) => resumes.get(response) ?? []),
    responses: toBilledResponses(responses, model),
  };
}
