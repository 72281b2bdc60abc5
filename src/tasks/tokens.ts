import { type ModelResponse, type SessionEvent, type Step, startsTurn, type TokenUsage } from '../session/session.ts';

export function promptTokenCount(usage: TokenUsage): number {
  return usage.input + usage.cacheWrite + usage.cacheRead;
}

/**
 * The tokens that each response added: its output, or the growth of the prompt up to the next response in the turn,
 * whichever is larger. Billed tokens are not used, because they would penalise a task when the cache expires during a
 * break.
 */
export function tokensAddedByResponse(events: SessionEvent[]): Map<string, number> {
  const added = new Map<string, number>();
  const previousOfThread = new Map<string | null, { id: string; usage: TokenUsage }>();
  for (const event of events) {
    if (startsTurn(event)) previousOfThread.delete(null);
    if (event.kind !== 'response' || event.usage === null) continue;
    const previous = previousOfThread.get(event.thread);
    // A prompt size of 0 means that the log did not record it. Subtracting it would count the whole next prompt.
    if (previous && promptTokenCount(previous.usage) > 0) {
      added.set(
        previous.id,
        Math.max(previous.usage.output, promptTokenCount(event.usage) - promptTokenCount(previous.usage)),
      );
    }
    added.set(event.id, event.usage.output);
    previousOfThread.set(event.thread, { id: event.id, usage: event.usage });
  }
  return added;
}

/** The `reference` profile's count: everything but cache reads. */
export function uncachedTokensByResponse(responses: ModelResponse[]): Map<string, number> {
  return new Map(
    responses.flatMap(({ id, usage, bill = usage }) =>
      typeof bill?.input === 'number' ? [[id, bill.input + (bill.cacheWrite ?? 0) + (bill.output ?? 0)]] : [],
    ),
  );
}

/**
 * Logs count tokens per response, so parallel steps split them in proportion to the length of their input and output.
 */
export function createStepTokenCounter(steps: Step[], byResponse: Map<string, number>): (step: Step) => number | null {
  const size = (step: Step): number => 1 + step.inputLength + step.outputLength;
  const totalSizes = new Map<string, number>();
  for (const step of steps) totalSizes.set(step.responseId, (totalSizes.get(step.responseId) ?? 0) + size(step));
  return (step) => {
    const tokens = byResponse.get(step.responseId);
    return tokens === undefined ? null : Math.round((tokens * size(step)) / (totalSizes.get(step.responseId) ?? 1));
  };
}
