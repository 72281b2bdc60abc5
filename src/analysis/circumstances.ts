import { commonest, groupBy } from '../base/group.ts';
import { argMax, round, total } from '../base/numbers.ts';
import type { Scorer } from '../metrics/schema.ts';
import { differenceFrom } from '../metrics/scorer.ts';
import { undercountsOutput } from './measures.ts';
import { GROUPINGS, type Grouping, type SessionWork } from './session-work.ts';
import { localDate } from './window.ts';

/** One name has to gain or lose this share of the sessions, or all names together twice as much. */
const NOTABLE_SHARE = 0.3;
const MOST_COMMITS_NAMED = 3;

/** A commit that changed a file of instructions for the agent. */
export interface Revision {
  file: string;
  commit: string;
  time: number;
}

/** What analysis cannot know from metrics alone. */
export interface Surroundings {
  scorer: Scorer;
  scorerOf(session: SessionWork['session']): Scorer;
  /** Of the rules files in the repository that a session worked in, oldest first. */
  revisionsFor(session: SessionWork['session']): Revision[];
}

/** Something that differs between two sets of sessions, and so may be why their figures do. */
export interface Circumstance {
  what: Grouping | 'rules_file' | 'scorer' | 'logging';
  /** The name that lost most sessions, and the one that gained most. For a rules file, `to` is its path. */
  from: string | null;
  to: string;
  /** The share of sessions that `to` has on each side; null for a rules file. */
  shares: [before: number, after: number] | null;
  /** The day on which `to` first appears; for a rules file, that of the last commit. */
  date: string;
  description: string;
}

type NameOf = (work: SessionWork) => string;

export function nameBy(grouping: Grouping): NameOf {
  return ({ session, tasks }) => commonest(tasks.map((task) => GROUPINGS[grouping]({ session, task }))) ?? 'unknown';
}

function loggingOf(work: SessionWork): string {
  if (work.session.totals.tokens.input === null) return 'no token counts';
  if (work.session.time_source === 'file') return 'no times';
  return undercountsOutput(work) ? 'undercounted output' : 'full counts';
}

export function shiftIn(
  what: Circumstance['what'],
  nameOf: NameOf,
  before: SessionWork[],
  after: SessionWork[],
): Circumstance[] {
  const [earlier, later] = [groupBy(before, nameOf), groupBy(after, nameOf)];
  const then = (name: string): number => (earlier.get(name)?.length ?? 0) / before.length;
  const now = (name: string): number => (later.get(name)?.length ?? 0) / after.length;
  const names = [...new Set([...earlier.keys(), ...later.keys()])];
  const gain = (name: string): number => now(name) - then(name);
  const [to, from] = [argMax(names, gain), argMax(names, (name) => -gain(name))];
  const moved = total(names.map((name) => Math.max(0, gain(name))));
  if (Math.max(gain(to), -gain(from), moved / 2) < NOTABLE_SHARE) return [];
  const course = (name: string): string =>
    `${name} (${Math.round(100 * then(name))}% to ${Math.round(100 * now(name))}% of sessions)`;
  const title = what === 'version' ? 'agent version' : what;
  return [
    {
      what,
      from,
      to,
      shares: [round(then(to)), round(now(to))],
      date: localDate((earlier.get(to) ?? later.get(to))?.[0]?.time ?? 0),
      description:
        gain(to) === 1 && gain(from) === -1
          ? `${title} from ${from} to ${to}`
          : `${title} from ${course(from)} to ${course(to)}`,
    },
  ];
}

/** Every difference but that in projects and rules files. Neither side may be empty. */
export function shiftsBetween(before: SessionWork[], after: SessionWork[], surroundings: Surroundings): Circumstance[] {
  const agent = shiftIn('agent', nameBy('agent'), before, after);
  const scorerOf: NameOf = ({ session }) =>
    differenceFrom(session.scorer, surroundings.scorerOf(session)) ?? 'the current one';
  return [
    ...shiftIn('model', nameBy('model'), before, after),
    // Another agent has another version as a matter of course.
    ...(agent.length > 0 ? agent : shiftIn('version', nameBy('version'), before, after)),
    ...shiftIn('scorer', scorerOf, before, after),
    ...shiftIn('logging', loggingOf, before, after),
  ];
}

/** The rules files that changed while this work went on, in projects that have a notable share of it. */
export function rulesChangedDuring(work: SessionWork[], { revisionsFor }: Surroundings): Circumstance[] {
  const projects = [...groupBy(work, nameBy('project'))];
  return projects.flatMap(([project, own]) => {
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last || own.length < NOTABLE_SHARE * work.length) return [];
    const revisions = revisionsFor(last.session).filter(({ time }) => time > first.time && time <= last.time);
    return [...groupBy(revisions, ({ file }) => file)].map(([file, edits]): Circumstance => {
      const named = edits.slice(-MOST_COMMITS_NAMED).map(({ commit, time }) => `${commit} on ${localDate(time)}`);
      const earlier = edits.length > named.length ? `, and ${edits.length - named.length} before` : '';
      return {
        what: 'rules_file',
        from: null,
        to: file,
        shares: null,
        date: localDate(edits.at(-1)?.time ?? 0),
        description: `${file}${projects.length > 1 ? ` of ${project}` : ''} (commit ${named.join(', ')}${earlier})`,
      };
    });
  });
}
