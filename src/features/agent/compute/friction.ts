import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { isUuid } from '../../../base/digest.ts';
import { addToGroup, groupBy, mostCommon } from '../../../base/group.ts';
import { MIN_ID_PREFIX_LENGTH } from '../../../base/id-prefix.ts';
import { round, shareOf, totalOfKnown } from '../../../base/numbers.ts';
import { FRICTION_OWNERS, type FrictionOwner } from '../../../lessons/owners.ts';
import type { FailureEntry } from '../../../lessons/records.ts';
import { refersToSession } from '../../../metrics/session-notes.ts';
import type { PatternState, PatternWithEntries } from '../../failures/index.ts';

export const DUPLICATE_VENT_WINDOW_MS = 600_000;
/** A log that was scored while the agent was venting ends just before the vent, so allow for a gap. */
const SESSION_END_GRACE_MS = 600_000;

export interface Vent {
  id: string;
  at: string;
  message: string;
  owner: FrictionOwner | null;
  project: string | null;
  agent: string | null;
  session_id: string | null;
}

export interface VentWithTask {
  entry: FailureEntry;
  /** The task that was running. Null if the session is unknown or not scored yet. */
  during: TaskInSession | null;
}

/** The total cost of the affected tasks, each counted once. The friction caused only part of this cost. */
export interface FrictionCost {
  tasks: number;
  tokens: number | null;
  seconds: number | null;
}

export interface OwnerTotals extends FrictionCost {
  owner: FrictionOwner | null;
  vents: number;
  share: number | null;
}

export interface FrictionByOwner {
  total_vents: number;
  /** The owner with the most vents, with ties broken by time spent. Null if there is no single leader. */
  bottleneck: FrictionOwner | null;
  owners: OwnerTotals[];
}

export interface RecurringVent extends FrictionCost {
  /** The pattern's id in the failure corpus. */
  pattern: string;
  state: PatternState;
  message: string;
  owner: FrictionOwner | null;
  count: number;
  last_seen: string;
}

export function entryToVent(
  { id, at, text, owner, project, agent, session_id }: FailureEntry,
  during: TaskInSession | null = null,
): Vent {
  return {
    id,
    at,
    message: text,
    owner: owner ?? null,
    project,
    agent: agent ?? during?.session.agent ?? null,
    session_id: during?.session.session_id ?? session_id,
  };
}

/** Includes the session, so the same text from another session is not a duplicate. */
function duplicateKey({ text, owner, project, agent, session_id }: FailureEntry): string {
  return JSON.stringify([text, owner, project, agent, session_id]);
}

export function isDuplicateVent(vent: FailureEntry, other: FailureEntry): boolean {
  return (
    Math.abs(Date.parse(vent.at) - Date.parse(other.at)) < DUPLICATE_VENT_WINDOW_MS &&
    duplicateKey(vent) === duplicateKey(other)
  );
}

export function withoutDuplicateVents(incoming: FailureEntry[], existing: FailureEntry[]): FailureEntry[] {
  const bucketOf = (entry: FailureEntry, offset: number = 0): string =>
    `${Math.floor(Date.parse(entry.at) / DUPLICATE_VENT_WINDOW_MS) + offset} ${duplicateKey(entry)}`;
  const candidates = groupBy(existing, (entry) => bucketOf(entry));
  return incoming
    .toSorted((a, b) => a.at.localeCompare(b.at))
    .filter((entry) => {
      const near = [-1, 0, 1].flatMap((offset) => candidates.get(bucketOf(entry, offset)) ?? []);
      if (near.some((other) => isDuplicateVent(entry, other))) return false;
      addToGroup(candidates, bucketOf(entry), entry);
      return true;
    });
}

/** Finds each vent's task: in the session it names, or else in the only session then running in its project. */
export function linkVentsToTasks(vents: FailureEntry[], tasks: TaskInSession[]): VentWithTask[] {
  const runs = [...groupBy(tasks, ({ session }) => session)].map(([session, own]) => ({
    session,
    own,
    start: own[0]?.time ?? 0,
    end: Date.parse(session.ended_at),
  }));
  // A vent may give only a prefix of the session id, so index by prefix too.
  const idPrefix = (id: string): string => id.slice(0, MIN_ID_PREFIX_LENGTH);
  const byKey = groupBy(runs, ({ session }) => session.session_key);
  const byId = groupBy(runs, ({ session: { session_id: id } }) => id);
  const byIdPrefix = groupBy(
    runs.filter(({ session }) => isUuid(session.session_id)),
    ({ session }) => idPrefix(session.session_id),
  );
  const byProject = groupBy(runs, ({ session }) => session.project);
  return vents.map((entry) => {
    const { session_key, session_id, project, agent } = entry;
    const time = Date.parse(entry.at);
    const id = session_id ?? '';
    const candidates = session_key === null ? [byId.get(id), byIdPrefix.get(idPrefix(id))] : [byKey.get(session_key)];
    const named = [...new Set(candidates.flatMap((some) => some ?? []))].filter(({ session }) =>
      refersToSession(entry, session),
    );
    // gptme's friction file gives the launcher's id, which is in no log. Any other unknown id is a session that is not
    // scored yet.
    const mayGuess = named.length === 0 && project !== null && (session_id === null || agent === 'gptme');
    const near = ((mayGuess && byProject.get(project)) || []).filter(
      ({ session, start, end }) =>
        time >= start &&
        time <= end + SESSION_END_GRACE_MS &&
        session.project === project &&
        session.agent === (agent ?? session.agent),
    );
    const [only] = [named, near.filter(({ end }) => time <= end), near].find((some) => some.length === 1) ?? [];
    return { entry, during: only?.own.findLast((task) => task.time <= time) ?? only?.own[0] ?? null };
  });
}

export function sumAffectedTaskCost(entries: (TaskInSession | null)[]): FrictionCost {
  const tasks = [...new Set(entries.flatMap((entry) => entry?.task ?? []))];
  return {
    tasks: tasks.length,
    tokens: totalOfKnown(tasks.map((task) => task.tokens_used)),
    seconds: round(totalOfKnown(tasks.map((task) => task.wall_time)), 1),
  };
}

export function frictionByOwner(vents: VentWithTask[]): FrictionByOwner {
  const byMostVents = (a: OwnerTotals, b: OwnerTotals): number =>
    b.vents - a.vents || (b.seconds ?? 0) - (a.seconds ?? 0);
  const owners = [...FRICTION_OWNERS, null]
    .flatMap((owner): OwnerTotals | [] => {
      const own = vents.filter(({ entry }) => (entry.owner ?? null) === owner);
      if (own.length === 0) return [];
      return {
        owner,
        vents: own.length,
        share: shareOf(own.length, vents.length),
        ...sumAffectedTaskCost(own.map(({ during }) => during)),
      };
    })
    .sort(byMostVents);
  const [first, second] = owners.filter(({ owner }) => owner !== null);
  return {
    total_vents: vents.length,
    bottleneck: first && (!second || byMostVents(first, second) < 0) ? first.owner : null,
    owners,
  };
}

/** Patterns that were vented about more than once, most frequent first. */
export function recurringVents(vents: VentWithTask[], patterns: PatternWithEntries[]): RecurringVent[] {
  const byId = new Map(vents.map((vent) => [vent.entry.id, vent]));
  return patterns
    .flatMap(({ pattern, entries }): RecurringVent | [] => {
      const own = entries.flatMap(({ id }) => byId.get(id) ?? []);
      const last = own.at(-1);
      if (!last || own.length < 2 || pattern.state === 'dismissed') return [];
      return {
        pattern: pattern.id,
        state: pattern.state,
        message: mostCommon(own.map(({ entry }) => entry.text)) ?? '',
        owner: mostCommon(own.map(({ entry }) => entry.owner ?? null)),
        count: own.length,
        last_seen: last.entry.at,
        ...sumAffectedTaskCost(own.map(({ during }) => during)),
      };
    })
    .sort((a, b) => b.count - a.count || b.last_seen.localeCompare(a.last_seen));
}
