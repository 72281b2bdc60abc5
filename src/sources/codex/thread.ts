import { asNumber, asObject, asText } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { keysAsPart, withoutUndoneWork } from '../copies.ts';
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

/** For each file that the thread still uses, the first line that it no longer does. The newest file is used whole. */
function findRevertedLines(files: RolloutFile[]): Map<string | null, number> {
  const limits = new Map<string | null, number>();
  let [file, limit] = [files.at(-1), Number.POSITIVE_INFINITY];
  while (file && !limits.has(file.log)) {
    limits.set(file.log, limit);
    const base = asObject(file.meta.history_base);
    const end = asNumber(base.end_ordinal_exclusive) ?? Number.POSITIVE_INFINITY;
    file = files.find(({ rolloutId }) => rolloutId === asText(base.thread_id));
    limit = file?.ordinals.find(({ ordinal }) => ordinal >= end)?.line ?? Number.POSITIVE_INFINITY;
  }
  return limits;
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

  const limits = findRevertedLines([first, ...later]);
  const whole = withNestedSubAgents(joinFiles(first.session, later), subAgents);
  const live = withoutUndoneWork(whole, ({ line, log }) => line >= (limits.get(log) ?? 0));
  return { ...live, events: withoutResentMessages(live.events) };
}
