import { plural, withCommas } from '../../../base/excerpt.ts';
import { clamp, round } from '../../../base/numbers.ts';
import { DAY } from '../../../base/time.ts';
import type { Entry, Fix, TaskActivity } from '../../../lessons/records.ts';

/** Whether a fix has worked so far. */
export interface FixWatch {
  state: 'watching' | 'resolved' | 'reopened';
  fix: Omit<Fix, 'verb' | 'pattern' | 'insertion'>;
  days_left: number;
  before: OccurrenceCounts;
  since: OccurrenceCounts;
  /** The probability of no occurrence since the fix if the fix had no effect. Null after an occurrence. */
  p_value: number | null;
  evidence: string;
}

interface OccurrenceCounts {
  occurrences: number;
  tasks: number;
  sessions: number;
}

const SIGNIFICANCE_LEVEL = 0.05;
/** The test assumes independent tasks, but tasks in one session are correlated, so require several sessions. */
const MIN_SESSIONS = 3;
const MIN_TASKS = 5;

export function taskIdOf(entry: Entry): string {
  return entry.task_id ?? entry.id;
}

/** Fisher's exact test, one-sided: the probability that all occurrences fall in the tasks before the fix. */
function chanceOfNoOccurrence({ occurrences, tasks }: OccurrenceCounts, tasksSince: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < occurrences; drawn++) chance *= (tasks - drawn) / (tasks + tasksSince - drawn);
  return chance;
}

/** The tasks in which the failure could have happened, judged by their similarity to those in which it did. */
function comparableWork(earlier: Entry[], work: TaskActivity[]): TaskActivity[] {
  const ids = new Set(earlier.map(({ task_id }) => task_id));
  const affected = work.filter(({ task_id }) => ids.has(task_id));
  const projects = new Set(affected.map(({ project }) => project));
  const needsPerson = earlier.every(({ source }) => source === 'pushback' || source === 'instruction');
  const commands = earlier.flatMap(({ topic }) => (topic?.commands ? Object.values(topic.commands) : []));
  const programs = new Set(commands.flatMap((command) => command.split(/[ /]/)));
  const runsSameProgram = (task: TaskActivity): boolean => task.programs.some((name) => programs.has(name));
  const holdsForAllAffected = (test: (task: TaskActivity) => boolean): boolean =>
    affected.length > 0 && affected.every(test);
  const couldHaveFailed =
    [runsSameProgram, ({ edited }: TaskActivity): boolean => edited].find(holdsForAllAffected) ?? (() => true);
  return work.filter(
    (task) =>
      (affected.length === 0 || projects.has(task.project)) && (task.attended || !needsPerson) && couldHaveFailed(task),
  );
}

/** A task with an occurrence always counts, even if it is missing from `work`. */
function countOccurrences(entries: Entry[], work: TaskActivity[]): OccurrenceCounts {
  const occurrences = new Set(entries.map(taskIdOf));
  return {
    occurrences: occurrences.size,
    tasks: new Set([...occurrences, ...work.map(({ task_id }) => task_id)]).size,
    sessions: new Set([...entries, ...work].map(({ session_key }) => session_key)).size,
  };
}

/** `entries` and `work` must be sorted oldest first, and end at `now`. */
export function evaluateFix(
  fix: Fix,
  entries: Entry[],
  work: TaskActivity[],
  now: number,
  watchDays: number,
): FixWatch {
  const isInScope = ({ project }: Entry | TaskActivity): boolean =>
    project === null || (fix.projects?.includes(project) ?? true);
  const inScope = entries.filter(isInScope);
  const [earlier, later] = [inScope.filter(({ at }) => at <= fix.since), inScope.filter(({ at }) => at > fix.since)];
  const start = Math.min(Date.parse(earlier[0]?.at ?? fix.since), Date.parse(fix.since) - watchDays * DAY);
  const comparable = comparableWork(earlier, work.filter(isInScope)).filter(({ at }) => Date.parse(at) >= start);
  const before = countOccurrences(
    earlier,
    comparable.filter(({ at }) => at <= fix.since),
  );
  const since = countOccurrences(
    later,
    comparable.filter(({ at }) => at > fix.since),
  );
  const days_left = clamp(Math.ceil((Date.parse(fix.since) - now) / DAY + watchDays), 0, watchDays);
  const chance = chanceOfNoOccurrence(before, since.tasks);
  const isEnough = chance <= SIGNIFICANCE_LEVEL && since.tasks >= MIN_TASKS && since.sessions >= MIN_SESSIONS;
  const state = later.length > 0 ? 'reopened' : days_left === 0 && isEnough ? 'resolved' : 'watching';
  const figures = `${before.occurrences} in ${plural(before.tasks, 'task')} before, ${since.occurrences} in ${withCommas(since.tasks)} since`;
  const waitingFor = days_left > 0 ? `${plural(days_left, 'day')} to go` : 'too little comparable work';
  const { verb: _verb, pattern: _pattern, insertion: _insertion, ...shown } = fix;
  return {
    state,
    fix: shown,
    days_left,
    before,
    since,
    p_value: later.length > 0 ? null : round(chance),
    evidence: state === 'watching' ? `too early, ${waitingFor}: ${figures}` : figures,
  };
}
