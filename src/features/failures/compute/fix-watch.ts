import { plural, withCommas } from '../../../base/excerpt.ts';
import { clamp, round } from '../../../base/numbers.ts';
import { DAY_MS } from '../../../base/time.ts';
import type { FailureEntry, FixDecision, TaskActivity } from '../../../lessons/records.ts';

/** Whether a fix has worked so far. */
export interface FixEvaluation {
  state: 'watching' | 'resolved' | 'reopened';
  fix: Omit<FixDecision, 'verb' | 'pattern' | 'insertion'>;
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
const MIN_SESSIONS_SINCE_FIX = 3;
const MIN_TASKS_SINCE_FIX = 5;

export function taskIdOrEntryId(entry: FailureEntry): string {
  return entry.task_id ?? entry.id;
}

/** Fisher's exact test, one-sided: the probability that all occurrences fall in the tasks before the fix. */
function chanceOfNoOccurrence({ occurrences, tasks }: OccurrenceCounts, tasksSince: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < occurrences; drawn++) chance *= (tasks - drawn) / (tasks + tasksSince - drawn);
  return chance;
}

/** The tasks in which the failure could have happened, judged by their similarity to those in which it did. */
function findComparableTasks(earlier: FailureEntry[], work: TaskActivity[]): TaskActivity[] {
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

/** Counts occurrences, tasks and sessions. A task with an occurrence counts even if it is missing from `work`. */
function countOccurrences(entries: FailureEntry[], work: TaskActivity[]): OccurrenceCounts {
  const occurrences = new Set(entries.map(taskIdOrEntryId));
  return {
    occurrences: occurrences.size,
    tasks: new Set([...occurrences, ...work.map(({ task_id }) => task_id)]).size,
    sessions: new Set([...entries, ...work].map(({ session_key }) => session_key)).size,
  };
}

/** Compares occurrences before and since the fix. `entries` and `work` must be oldest first, and end at `now`. */
export function countSinceFix(
  fix: Pick<FixDecision, 'since' | 'projects'>,
  entries: FailureEntry[],
  work: TaskActivity[],
  now: number,
  watchDays: number,
): Omit<FixEvaluation, 'fix'> {
  const isInScope = ({ project }: FailureEntry | TaskActivity): boolean =>
    project === null || (fix.projects?.includes(project) ?? true);
  const inScope = entries.filter(isInScope);
  const [earlier, later] = [inScope.filter(({ at }) => at <= fix.since), inScope.filter(({ at }) => at > fix.since)];
  const start = Math.min(Date.parse(earlier[0]?.at ?? fix.since), Date.parse(fix.since) - watchDays * DAY_MS);
  const comparable = findComparableTasks(earlier, work.filter(isInScope)).filter(({ at }) => Date.parse(at) >= start);
  const before = countOccurrences(
    earlier,
    comparable.filter(({ at }) => at <= fix.since),
  );
  const since = countOccurrences(
    later,
    comparable.filter(({ at }) => at > fix.since),
  );
  const days_left = clamp(Math.ceil((Date.parse(fix.since) - now) / DAY_MS + watchDays), 0, watchDays);
  const chance = chanceOfNoOccurrence(before, since.tasks);
  const isEnough =
    chance <= SIGNIFICANCE_LEVEL && since.tasks >= MIN_TASKS_SINCE_FIX && since.sessions >= MIN_SESSIONS_SINCE_FIX;
  const state = later.length > 0 ? 'reopened' : days_left === 0 && isEnough ? 'resolved' : 'watching';
  const figures = `${before.occurrences} in ${plural(before.tasks, 'task')} before, ${since.occurrences} in ${withCommas(since.tasks)} since`;
  const waitingFor = days_left > 0 ? `${plural(days_left, 'day')} to go` : 'too little comparable work';
  return {
    state,
    days_left,
    before,
    since,
    p_value: later.length > 0 ? null : round(chance),
    evidence: state === 'watching' ? `too early, ${waitingFor}: ${figures}` : figures,
  };
}

export function evaluateFix(
  fix: FixDecision,
  entries: FailureEntry[],
  work: TaskActivity[],
  now: number,
  watchDays: number,
): FixEvaluation {
  const { verb: _verb, pattern: _pattern, insertion: _insertion, ...shown } = fix;
  const { state, ...counts } = countSinceFix(fix, entries, work, now, watchDays);
  return { state, fix: shown, ...counts };
}
