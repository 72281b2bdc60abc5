import { round } from '../base/numbers.ts';
import { isPushback } from '../signals/signal.ts';
import type { TurnSummary } from './schema.ts';

type Message = NonNullable<TurnSummary['message']>;

/** Every message has some chance of being a complaint. Without a floor, these chances would add up in a long task. */
const MIN_BLAME = { pushback: 0.1, other: 0.25 };
/** A message that starts with "no" reads much the same whether it reports a failure or gives a correction. */
const MIN_FAILURE_ODDS = 2;

/** How much a message counts against the work that it is about. A label overrules the estimate. */
export function pushbackWeightOf({ signal, confidence, labelled_by, blame }: Message): number {
  if (labelled_by || blame === undefined) return isPushback(signal) ? (labelled_by ? confidence : 1) : 0;
  return blame >= (isPushback(signal) ? MIN_BLAME.pushback : MIN_BLAME.other) ? blame : 0;
}

export function praiseWeightOf(message: Message): number {
  return message.signal === 'positive' ? round(message.confidence * (1 - pushbackWeightOf(message))) : 0;
}

/** True if a complaint says that the work is broken. Any other complaint redirects the agent. */
export function reportsFailure({ signal, probabilities, cues, labelled_by }: Message): boolean {
  if (signal === 'correction') return false;
  if (signal === 'failure' && labelled_by) return true;
  if (cues.includes('broken') || cues.includes('persists')) return true;
  return probabilities.failure > MIN_FAILURE_ODDS * probabilities.correction;
}

/**
 * For each turn of a task, how many of its productive steps were wasted. The repair of a reported failure is wasted
 * whole, but a redirect wastes only the steps that it undoes. `complaints` are those that this task is blamed for.
 */
export function countReworkSteps(turns: TurnSummary[], complaints: TurnSummary[]): number[] {
  const byId = new Map(complaints.map(({ id, message }) => [id, message]));
  return turns.map(({ id, undone, productive_steps }) => {
    const [own, undoing] = [byId.get(id), undone && byId.get(undone.by)];
    const repaired = own && reportsFailure(own) ? pushbackWeightOf(own) * productive_steps : 0;
    const takenBack = undone && undoing && !reportsFailure(undoing) ? pushbackWeightOf(undoing) * undone.steps : 0;
    return Math.min(productive_steps, Math.round(repaired + takenBack));
  });
}
