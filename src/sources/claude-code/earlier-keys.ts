import { type EarlierKey, type ModelResponse, responsesOf, type Session, sessionKeyOf } from '../../session/session.ts';
import type { ThreadReader } from './thread.ts';

/**
 * The keys that the sub-agents' logs have when read alone. Version 0.1.0 also took a replay for the sub-agent's own
 * work, and so stored the session under the sub-agent's name, or under the first response after the replay.
 */
export function listEarlierKeys(session: Session, agents: [id: string, thread: ThreadReader][]): EarlierKey[] {
  const keyOf = (id: string, first: ModelResponse): string => sessionKeyOf({ ...session, id, events: [first] });
  const replayed = new Set(agents.flatMap(([, thread]) => [...thread.replayed]));
  const afterReplay = replayed.size > 0 && responsesOf(session.events).find((each) => !replayed.has(each));
  return [
    ...agents.flatMap(([id, { firstLogged: first }]) =>
      first ? { key: keyOf(`agent-${id}`, first), ...(!replayed.has(first) && { response: first.id }) } : [],
    ),
    ...(afterReplay ? [{ key: keyOf(session.id, afterReplay) }] : []),
  ];
}
