import { isDeepStrictEqual } from 'node:util';
import { countExtraFields } from '../base/same-value.ts';
import { type Session, type SessionEvent, type Step, stepsOf } from '../session/session.ts';
import { ActionReader } from './actions.ts';
import { classifyMessages } from './messages.ts';
import { ResumableActionReader } from './resumable-actions.ts';
import { groupIntoTasks, judgeTurns, type SplitModels, type SplitSession } from './split.ts';
import type { TaskStep } from './task.ts';
import { splitIntoTurns } from './turns.ts';

/** The fields that `ActionReader` adds to a step. */
const ACTION_FIELDS: Exclude<keyof TaskStep, keyof Step>[] = ['changes', 'checks', 'actions'];

interface LastSplit extends SplitSession {
  /** What every turn depends on, besides the events. */
  context: unknown;
  /** The events as they were at that split. A log's reader may change the originals, as when a result arrives. */
  eventCopies: SessionEvent[];
  actions: ResumableActionReader;
}

function isSameEvent(earlier: SessionEvent, event: SessionEvent | undefined): boolean {
  if (event === undefined) return false;
  const lacksActions = event.kind === 'step' && !('actions' in event);
  return countExtraFields(earlier, event) === (lacksActions ? ACTION_FIELDS.length : 0);
}

/** How many turns, and events in them, are as they were at the last split and cannot be changed by later ones. */
function countUnchanged(last: LastSplit, events: SessionEvent[]): { turnCount: number; eventCount: number } {
  const unchanged = { turnCount: 0, eventCount: 0 };
  let turnCount = last.turns[0]?.turn.intent === null ? 1 : 0;
  let stepCount = 0;
  for (const [at, event] of last.eventCopies.entries()) {
    if (!isSameEvent(event, events[at])) break;
    if (event.kind === 'step') stepCount++;
    if (event.kind !== 'prompt') continue;
    if (last.actions.canResumeAt(stepCount)) Object.assign(unchanged, { turnCount, eventCount: at });
    turnCount++;
  }
  return unchanged;
}

/**
 * Gives the same result as `splitSession` for each new reading of a growing session. A turn depends only on those
 * before it, so the turns before the first changed event are kept, as the same objects. The models must stay the same.
 */
export class IncrementalSplitter {
  private last: LastSplit | null = null;

  async split(read: Session, models: SplitModels): Promise<SplitSession> {
    const reader = new ActionReader(read);
    const context = [reader, read.recordsSteps, read.mayOmitReply];
    const last: LastSplit =
      this.last && isDeepStrictEqual(this.last.context, context)
        ? this.last
        : {
            session: { ...read, events: [] },
            turns: [],
            tasks: [],
            context,
            eventCopies: [],
            actions: new ResumableActionReader(reader),
          };
    const { turnCount, eventCount } = countUnchanged(last, read.events);
    const [keptTurns, keptEvents] = [last.turns.slice(0, turnCount), last.session.events.slice(0, eventCount)];
    const addedEvents = read.events.slice(eventCount);
    const session = { ...read, events: keptEvents.concat(addedEvents) };
    const classified = keptTurns.filter(({ turn }) => turn.message).length;
    const signals = await classifyMessages(session, models.classifier, classified);

    // Clear the state first, so that a split that fails halfway is not resumed.
    this.last = null;
    const { actions } = last;
    const steps = stepsOf(keptEvents) as TaskStep[];
    actions.resumeAt(steps.length, stepsOf(read.events));
    const added = judgeTurns(splitIntoTurns(session, signals, { eventCount, steps, actions }), models, keptTurns);
    const split = groupIntoTasks(session, keptTurns.concat(added), last.tasks);
    const eventCopies = last.eventCopies.slice(0, eventCount).concat(addedEvents.map((event) => ({ ...event })));
    this.last = { ...split, context, eventCopies, actions };
    return split;
  }
}
