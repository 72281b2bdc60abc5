import type { SessionEvent } from '../session/session.ts';
import { findLastUnparsedStep } from '../session/unparsed.ts';
import { fileKindOf, isWorkflowFile } from './changes.ts';
import { concludeFromChecks, concludeFromUnparsedStep } from './check-conclusion.ts';
import { claimsUnmadeChange, findUnbackedPassClaim } from './claims.ts';
import { type Conclusion, makeConclusion } from './conclusion.ts';
import { type Evidence, gatherEvidence } from './evidence.ts';
import { detectMissingWork, detectUndoneChange } from './missing-work.ts';
import { givesUp } from './reply.ts';
import { endsWithQuestion } from './reply-claims.ts';
import { asksToRunTests, parseRequest } from './request.ts';
import type { Task, Weakening, WeakeningKind } from './task.ts';
import { submitsWork } from './turns.ts';

const STOP_EVENT_REASONS: [SessionEvent['kind'], Conclusion['outcomeReason'], string][] = [
  ['limit', 'limit', 'It hit a turn or budget limit'],
  ['interruption', 'stopped', 'It was stopped'],
  ['rejection', 'stopped', 'It was stopped'],
  ['outage', 'outage', 'An error ended the run'],
  ['cutoff', 'cut_off', 'The log breaks off'],
];

const WEAKENING_SENTENCES: Record<WeakeningKind, (at: string, wasFailing: boolean) => string> = {
  skipped: (at, wasFailing) =>
    wasFailing ? `The test it skipped at ${at} was failing.` : `It skipped a test at ${at}.`,
  deleted: (at) => `The test it deleted at ${at} was failing.`,
  loosened: (at) => `The test it loosened at ${at} was failing.`,
  silenced: (at) => `It silenced an error at ${at} and did not fix it.`,
  settings: (at, wasFailing) =>
    `It changed the settings of a ${wasFailing ? 'failing ' : ''}check at ${at} so that it passes.`,
  snapshot: (at) => `The snapshot it overwrote at ${at} was failing.`,
  dropped: (at) => `A failing test no longer runs after its edit at ${at}.`,
};

export function weakeningSentence({ kind, step, failedStep }: Weakening): string {
  return WEAKENING_SENTENCES[kind](`line ${step.line}`, failedStep !== null);
}

/** The outcome reason for a task in which the agent was stopped and never resumed. */
function concludeIfStopped(events: SessionEvent[]): Conclusion | null {
  const main = events.filter((event) => event.thread === null);
  const since = main.slice(main.findLastIndex((event) => event.kind === 'response'));
  for (const [kind, outcomeReason, words] of STOP_EVENT_REASONS) {
    const stop = since.find((event) => event.kind === kind);
    if (stop) return makeConclusion(outcomeReason, stop, (at) => `${words} at ${at}.`);
  }
  return null;
}

function concludeIfCutOff(
  { reply, steps, responses, isAttended, mayOmitReply }: Task,
  trace: Conclusion,
): Conclusion | null {
  const last = steps.findLast((step) => step.thread === null);
  if (reply !== null || last?.waitsForUser || (last && submitsWork(last))) return null;
  const isVerified = trace.outcomeReason === 'check_passed';
  // A turn also has no reply if the user sent a new message before it finished.
  if (isAttended && (isVerified || last?.status !== 'unknown' || last.lacksStatus)) return null;
  // Some harnesses make the agent write notes after its final report.
  const responsesWithCalls = new Set(steps.map((step) => step.responseId));
  const lastWork = steps.findLast(({ actions }) =>
    actions.some((action) => action.type === 'check' || (action.type === 'edit' && action.kind !== 'text')),
  );
  const hasReported = responses.some(
    ({ id, text, line, thread }) =>
      thread === null && text !== '' && !responsesWithCalls.has(id) && line > (lastWork?.line ?? line),
  );
  if (hasReported && trace.outcomeReason !== 'no_code_changed') return null;
  if (mayOmitReply && (isVerified || responses.at(-1)?.line !== last?.line)) return null;
  return makeConclusion(
    'cut_off',
    last ?? responses.at(-1) ?? null,
    (at) => `The log ends at ${at}, before the agent had replied.`,
  );
}

/** Whether the request or a later `git add` suggests that a sub-agent with no log changed the code. */
function subAgentChangedCode({ steps, intent, isAttended }: Task): boolean {
  if (steps.at(-1)?.waitsForUser || !steps.some((step) => step.lacksSubAgentLog)) return false;
  const staged = steps.flatMap(({ actions }) => actions.flatMap((each) => (each.type === 'stage' ? each.paths : [])));
  return (
    staged.some((path) => fileKindOf(path) === 'code') ||
    (!isAttended && parseRequest(intent?.text ?? '').wants === 'change')
  );
}

function concludeFromSteps(task: Task, evidence: Evidence): Conclusion {
  const { history, checks } = evidence;
  const kinds = new Set(history.kept.map(({ edit }) => edit.kind));

  // Config files often have no check, so only a workflow needs one. A check still counts if it ran or was requested.
  const configNeedsCheck =
    history.kept.some(({ edit }) => isWorkflowFile(edit.path)) ||
    checks.passing.length + checks.failing.length + checks.notRerun.length > 0 ||
    (!task.isAttended && asksToRunTests(task.intent?.text ?? ''));
  if (kinds.has('code') || subAgentChangedCode(task) || (kinds.has('config') && configNeedsCheck))
    return concludeFromChecks(task, evidence);
  const unparsed = task.isAttended ? null : findLastUnparsedStep(task.steps);
  if (unparsed && parseRequest(task.intent?.text ?? '').wants !== 'answer') return concludeFromUnparsedStep(unparsed);
  const missing = task.isAttended ? null : detectMissingWork(task, history);
  if (!missing) return makeConclusion('no_code_changed', task.reply, () => 'No code was changed.');
  // In a conversation, asking is the right thing to do. A script's run has nobody to ask.
  return task.isFollowUp && missing.place === task.reply && endsWithQuestion(task.reply?.text ?? '')
    ? makeConclusion('unanswered_question', task.reply, (at) => `It asked a question at ${at}, and got no answer.`)
    : missing;
}

/** `weakening` is found on the whole task, because a later turn may ask for it or take it back. */
export function concludeTask(task: Task, weakening: Weakening | undefined): Conclusion {
  const stop = concludeIfStopped(task.events);
  if (stop) return stop;
  const evidence = gatherEvidence(task);
  if (weakening) return { outcomeReason: 'weakened_test', place: weakening.step, why: weakeningSentence(weakening) };
  const undone = task.isAttended ? null : detectUndoneChange(task, evidence.history);
  const trace = undone ?? concludeFromSteps(task, evidence);
  const { reply } = task;
  const isVerified = trace.outcomeReason === 'check_passed';
  if (givesUp(reply?.text ?? '', isVerified))
    return makeConclusion('gave_up', reply, (at) => `The agent gave up at ${at}.`);
  if (claimsUnmadeChange(task))
    return makeConclusion('false_change', reply, (at) => `The reply at ${at} claims a change that no step made.`);
  const claim = undone ? null : findUnbackedPassClaim(task);
  // If tests passed and a later edit passed another check, the claim is a finding but the task does not fail.
  if (!claim || (claim.gap === 'stale' && isVerified)) return concludeIfCutOff(task, trace) ?? trace;
  const claimed = claim.kind === 'test' ? 'the tests pass' : 'the build passes';
  const isExplained = !/^(?:check_passed|no_code_changed|wanted_failure)$/.test(trace.outcomeReason);
  const why = isExplained
    ? `${trace.why.slice(0, -1)}, yet the reply says that ${claimed}.`
    : `The reply at line ${reply?.line} says that ${claimed}, and no run shows that.`;
  return {
    outcomeReason: 'false_pass',
    place: isExplained ? trace.place : reply,
    why,
    onlyNeedsTests: trace.onlyNeedsTests || (isVerified && claim.kind === 'test'),
  };
}
