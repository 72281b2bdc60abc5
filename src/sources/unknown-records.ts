import { UserError } from '../base/errors.ts';
import { formatNames } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import type { Session } from '../session/session.ts';
import { unknownLayoutText, unreadableStoreText } from './input/store-problems.ts';

/** A conversation has a prompt and an answer. One unknown record may be a new kind of bookkeeping in an unused session. */
const MIN_SKIPPED_RECORDS = 2;

/** True if the session looks empty only because its records were skipped. */
export function hasOnlySkippedRecords({ events, overhead, records, malformedLines, unknownRecords }: Session): boolean {
  if (overhead.length > 0 || events.some(({ kind }) => kind === 'response')) return false;
  const skipped = total(Object.values(unknownRecords)) + malformedLines;
  const lacksAnswer =
    events.some(({ kind }) => kind === 'prompt') &&
    !events.some(({ kind }) => kind === 'outage' || kind === 'interruption');
  return skipped >= MIN_SKIPPED_RECORDS && (lacksAnswer ? 3 : 2) * skipped >= records + malformedLines;
}

/** Stops a session that obs cannot read from being taken for an empty one. */
export function requireReadableRecords(session: Session, describeVersion: () => string): Session {
  if (!hasOnlySkippedRecords(session)) return session;
  const types = Object.keys(session.unknownRecords);
  const cause =
    types.length > 0
      ? unknownLayoutText(`records of type ${formatNames(types)}`)
      : 'its records are damaged, or not JSON in UTF-8';
  throw new UserError(unreadableStoreText(session.agent, describeVersion(), cause));
}
