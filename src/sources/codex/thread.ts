import { asNumber, asObject, asText } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { type EventPredicate, keysAsPart, withoutUndoneWork } from '../copies.ts';
import { relativeLogPath } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordCounter } from '../input/record-counter.ts';
import { withNestedSubAgents } from '../sub-agents.ts';
import { withoutResentMessages } from '../user-messages/sent-again.ts';
import { rolloutIdOf } from './layout.ts';
import { type Rollout, readRollout } from './read.ts';

interface RolloutFile extends Rollout {
  log: string | null;
  rolloutId: string;
}

/** For each file that the thread still uses, a test for the events that it no longer does. The newest is used whole. */
function findRevertedEvents(files: RolloutFile[]): Map<string | null, EventPredicate> {
  const reverted = new Map<string | null, EventPredicate>();
  let [file, end] = [files.at(-1), Number.POSITIVE_INFINITY];
  while (file && !reverted.has(file.log)) {
    reverted.set(file.log, file.eventsFrom(end));
    const base = asObject(file.meta.history_base);
    end = asNumber(base.end_ordinal_exclusive) ?? Number.POSITIVE_INFINITY;
    file = files.find(({ rolloutId }) => rolloutId === asText(base.thread_id));
  }
  return reverted;
}

function joinFiles(first: Session, later: RolloutFile[]): Session {
  const counter = new RecordCounter();
  counter.mergeCounts(first);
  for (const { session, log } of later) {
    counter.mergeCounts(session, log);
    for (const event of session.events) event.log = log;
  }
  const all = [first, ...later.map(({ session }) => session)];
  return {
    ...first,
    events: all.flatMap(({ events }) => events),
    overhead: all.flatMap(({ overhead }) => overhead),
    earlierKeys: [...first.earlierKeys, ...later.flatMap(({ session }) => keysAsPart(session))],
    guidance: all.flatMap(({ guidance }) => guidance),
    limits: all.findLast(({ limits }) => limits.length > 0)?.limits ?? [],
    ...counter.counts(),
  };
}

/** A revert leaves the thread's file as it is, and starts another that names how much of the old one still counts. */
export function readThread(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const readFile = (file: string, log: string | null): RolloutFile => {
    const rollout = readRollout(file, options);
    return { ...rollout, log, rolloutId: rolloutIdOf(file) ?? rollout.session.id };
  };
  const first = readFile(path, null);
  const related = relatedFiles.map((file) => readFile(file, relativeLogPath(path, file)));
  const later = related.filter(({ session }) => session.id === first.session.id);
  const subAgents = related.filter((file) => !later.includes(file));
  if (later.length === 0) return withNestedSubAgents(first.session, subAgents);

  const reverted = findRevertedEvents([first, ...later]);
  const whole = withNestedSubAgents(joinFiles(first.session, later), subAgents);
  const live = withoutUndoneWork(whole, (event) => reverted.get(event.log)?.(event) ?? true);
  return { ...live, events: withoutResentMessages(live.events) };
}
