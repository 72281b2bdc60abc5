import { UserError } from '../base/errors.ts';
import type { SessionMetrics } from './schema.ts';

const MAX_NAME_LENGTH = 100;

export function parsePersonName(text: string | undefined): string | undefined {
  const name = text?.trim().normalize();
  if (name === undefined || (name !== '' && name.length <= MAX_NAME_LENGTH && !/\p{Cc}/u.test(name))) return name;
  throw new UserError(`--person must be one line of 1 to ${MAX_NAME_LENGTH} characters`);
}

/** Returns `session` itself if it has that name already, or none is given. */
export function withPerson(session: SessionMetrics, person: string | undefined): SessionMetrics {
  return person === undefined || session.person === person ? session : { ...session, person };
}
