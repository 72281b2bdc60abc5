import { lastChars } from '../base/excerpt.ts';
import { isHumanMessage, type Prompt, type Session, type SessionEvent, type Step } from '../session/session.ts';
import {
  buildRoleTable,
  buildSignalTable,
  type Classifier,
  type Message,
  type SignalVerdict,
  type TurnSummary,
} from '../signals/signal.ts';
import type { ClassifiedUserMessage } from './task.ts';

export type SignalsByPrompt = ReadonlyMap<Prompt, ClassifiedUserMessage>;

/**
 * Longer than the classifier needs, so that redaction can see the start of a secret that extends into the stored
 * excerpt.
 */
const REPLY_CONTEXT_LENGTH = 600;
const MAX_RESTART_MESSAGE_LENGTH = 30;
const EMPTY_TURN: TurnSummary = { steps: 0, edited: false, committed: false, stopped: false };

/** "continue" or "try again" after an outage only restarts the agent, and is not feedback on its work. */
const RESTART_VERDICT: SignalVerdict = {
  signal: 'directive',
  confidence: 1,
  probabilities: buildSignalTable((signal) => Number(signal === 'directive')),
  role: 'none',
  roleProbabilities: buildRoleTable((role) => Number(role === 'none')),
  opens: false,
  opensProbability: 0,
  counts: true,
};

export function commitsOrPushes({ invocations }: Step): boolean {
  return invocations.some(
    ({ program, args }) => program === 'git' && (args.includes('commit') || args.includes('push')),
  );
}

function addEventToTurn(turn: TurnSummary, event: SessionEvent): TurnSummary {
  if (event.kind === 'interruption' || event.kind === 'rejection') return { ...turn, stopped: true };
  if (event.kind !== 'step') return turn;
  return {
    steps: turn.steps + 1,
    edited: turn.edited || event.toolKind === 'edit',
    committed: turn.committed || commitsOrPushes(event),
    stopped: turn.stopped || event.status === 'rejected',
  };
}

export function userMessagesWithContext({
  events,
  recordsSteps,
}: Session): { prompt: Prompt; message: Message; isRestart: boolean }[] {
  const messages: ReturnType<typeof userMessagesWithContext> = [];
  let lastReply = '';
  let first = true;
  let afterOutage = false;
  let turn = EMPTY_TURN;
  for (const event of events) {
    turn = addEventToTurn(turn, event);
    if (event.thread !== null) continue;
    if (isHumanMessage(event)) {
      const { text } = event;
      const previousMessage = messages.at(-1)?.message.text;
      const previousReply = lastChars(lastReply, REPLY_CONTEXT_LENGTH);
      const message = { text, first, previousReply, previousMessage, turn: recordsSteps ? turn : undefined };
      messages.push({ prompt: event, message, isRestart: afterOutage && text.length <= MAX_RESTART_MESSAGE_LENGTH });
      turn = EMPTY_TURN;
    }
    if (event.kind === 'response') {
      lastReply = event.text || lastReply;
      first = false;
    }
    if (event.kind === 'outage' || event.kind === 'response') afterOutage = event.kind === 'outage';
  }
  return messages;
}

/** Classifies the user's messages, except for the first `skipped`. */
export async function classifyMessages(
  session: Session,
  classifier: Classifier,
  skipped: number = 0,
): Promise<SignalsByPrompt> {
  const messages = userMessagesWithContext(session).slice(skipped);
  const verdicts = (
    await classifier.classify(messages.flatMap((each) => (each.isRestart ? [] : [each.message])))
  ).values();
  return new Map(
    messages.map(({ prompt, message: { previousReply }, isRestart }) => [
      prompt,
      {
        message: prompt,
        previousReply,
        verdict: isRestart ? RESTART_VERDICT : (verdicts.next().value as SignalVerdict),
      },
    ]),
  );
}
