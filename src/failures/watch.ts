import { plural, withCommas } from '../base/excerpt.ts';
import { clamp, round } from '../base/numbers.ts';
import { DAY } from '../base/time.ts';
import type { Entry, Fix, Work } from '../lessons/records.ts';

/** How it has gone since a fix. */
export interface Watch {
  state: 'watching' | 'resolved' | 'reopened';
  fix: Omit<Fix, 'verb' | 'pattern' | 'insertion'>;
  days_left: number;
  before: Tally;
  since: Tally;
  /** The chance of no occurrence since the fix if it changed nothing. Null once there is one. */
  p_value: number | null;
  evidence: string;
}

interface Tally {
  occurrences: number;
  tasks: number;
  sessions: number;
}

const LEVEL = 0.05;
/** The test takes tasks to be independent, which those of one session are not. */
const FEWEST_SESSIONS = 3;
const FEWEST_TASKS = 5;

export function taskOf(entry: Entry): string {
  return entry.task_id ?? entry.id;
}

/** Fisher's exact test, one-sided: the chance that all the occurrences fall among the earlier tasks. */
function chanceOfQuiet({ occurrences, tasks }: Tally, tasksSince: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < occurrences; drawn++) chance *= (tasks - drawn) / (tasks + tasksSince - drawn);
  return chance;
}

/** The tasks in which the failure could have happened, going by those in which it did. */
function comparableWork(earlier: Entry[], work: Work[]): Work[] {
  const ids = new Set(earlier.map(({ task_id }) => task_id));
  const affected = work.filter(({ task_id }) => ids.has(task_id));
  const projects = new Set(affected.map(({ project }) => project));
  const needsPerson = earlier.every(({ source }) => source === 'pushback' || source === 'instruction');
  const commands = earlier.flatMap(({ topic }) => (topic?.commands ? Object.values(topic.commands) : []));
  const programs = new Set(commands.flatMap((command) => command.split(/[ /]/)));
  const runsOne = (task: Work): boolean => task.programs.some((name) => programs.has(name));
  const isNeeded = (test: (task: Work) => boolean): boolean => affected.length > 0 && affected.every(test);
  const hadTheChance = [runsOne, ({ edited }: Work): boolean => edited].find(isNeeded) ?? (() => true);
  return work.filter(
    (task) =>
      (affected.length === 0 || projects.has(task.project)) && (task.attended || !needsPerson) && hadTheChance(task),
  );
}

/** A task with an occurrence always counts, even one that the record of work lacks. */
function tallyOf(entries: Entry[], work: Work[]): Tally {
  const occurrences = new Set(entries.map(taskOf));
  return {
    occurrences: occurrences.size,
    tasks: new Set([...occurrences, ...work.map(({ task_id }) => task_id)]).size,
    sessions: new Set([...entries, ...work].map(({ session_key }) => session_key)).size,
  };
}

/** `entries` and `work` come oldest first, and end at `now`. */
export function watchOf(fix: Fix, entries: Entry[], work: Work[], now: number, watchDays: number): Watch {
  const isReached = ({ project }: Entry | Work): boolean =>
    project === null || (fix.projects?.includes(project) ?? true);
  const reached = entries.filter(isReached);
  const [earlier, later] = [reached.filter(({ at }) => at <= fix.since), reached.filter(({ at }) => at > fix.since)];
  const start = Math.min(Date.parse(earlier[0]?.at ?? fix.since), Date.parse(fix.since) - watchDays * DAY);
  const comparable = comparableWork(earlier, work.filter(isReached)).filter(({ at }) => Date.parse(at) >= start);
  const before = tallyOf(
    earlier,
    comparable.filter(({ at }) => at <= fix.since),
  );
  const since = tallyOf(
    later,
    comparable.filter(({ at }) => at > fix.since),
  );
  const days_left = clamp(Math.ceil((Date.parse(fix.since) - now) / DAY + watchDays), 0, watchDays);
  const chance = chanceOfQuiet(before, since.tasks);
  const isEnough = chance <= LEVEL && since.tasks >= FEWEST_TASKS && since.sessions >= FEWEST_SESSIONS;
  const state = later.length > 0 ? 'reopened' : days_left === 0 && isEnough ? 'resolved' : 'watching';
  const figures = `${before.occurrences} in ${plural(before.tasks, 'task')} before, ${since.occurrences} in ${withCommas(since.tasks)} since`;
  const lacking = days_left > 0 ? `${plural(days_left, 'day')} to go` : 'too little comparable work';
  const { verb: _verb, pattern: _pattern, insertion: _insertion, ...shown } = fix;
  return {
    state,
    fix: shown,
    days_left,
    before,
    since,
    p_value: later.length > 0 ? null : round(chance),
    evidence: state === 'watching' ? `too early, ${lacking}: ${figures}` : figures,
  };
}
