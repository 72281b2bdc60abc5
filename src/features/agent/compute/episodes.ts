import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { sharedVersion } from '../../../analysis/scoring-versions.ts';
import { bySession, type SessionWork } from '../../../analysis/session-work.ts';
import { MIN_TREND_SESSIONS } from '../../../analysis/trend.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { groupBy, mostCommon } from '../../../base/group.ts';
import { argMax, total } from '../../../base/numbers.ts';
import type { SessionSummary, TaskSummary } from '../../../metrics/schema.ts';
import { type Grading, newestSessionNotes, type Tag } from '../../../metrics/session-notes.ts';
import type { Grade } from '../../../scoring/grade.ts';
import { meanFitness } from '../../../scoring/score-task.ts';
import type { Category } from '../../../tasks/category.ts';
import type { Reward } from './reward.ts';

/** A session reduced to its category of work and its reward. */
export interface Episode extends SessionWork {
  category: string | null;
  categoryFrom: 'tag' | 'judge' | 'trace' | null;
  model: string | null;
  /** Null when fitness is the reward. */
  graded: { judge: string; grade: Grade } | null;
  reward: number;
}

export interface SessionAnnotations {
  tags: Tag[];
  gradings: Grading[];
}

/** How many sessions got their reward and their category from each source. */
export interface RewardBasis {
  reward: { source: 'grade' | 'fitness' | 'mixed'; graded: number; by_fitness: number; judges: string[] };
  categorised_by: Record<'tag' | 'judge' | 'trace' | 'none', number>;
}

/**
 * Tasks that change files decide the category, unless they were less than this share of the effort. Reading and
 * committing usually just support the change.
 */
const MIN_CHANGE_SHARE = 0.25;

function categoryFromTrace(tasks: TaskSummary[]): Category | null {
  const effortOf = (some: TaskSummary[]): number => total(some.map((task) => 1 + task.tool_calls));
  const known = tasks.filter(({ work }) => work.category);
  const changing = known.filter(({ work }) => work.files_changed);
  const deciding = effortOf(changing) >= MIN_CHANGE_SHARE * effortOf(known) ? changing : known;
  const groups = [...groupBy(deciding, ({ work }) => work.category)];
  return groups.length === 0 ? null : argMax(groups, ([, own]) => effortOf(own))[0];
}

/**
 * Oldest first. The reward `grade` leaves out ungraded sessions. Sessions rewarded by fitness are kept for only one
 * scoring version.
 */
export function episodesOf(
  entries: TaskInSession[],
  sessions: SessionSummary[],
  annotations: SessionAnnotations,
  reward: Reward,
): Episode[] {
  const tags = newestSessionNotes(annotations.tags, sessions);
  const gradings = newestSessionNotes(
    annotations.gradings.filter(({ grade }) => grade !== null),
    sessions,
  );
  const version = sharedVersion([entries], MIN_TREND_SESSIONS);
  return bySession(entries).flatMap((work): Episode | [] => {
    const { judge = '', grade = null } = gradings.get(work.session) ?? {};
    if (reward === 'grade' && !grade) return [];
    const found = {
      tag: tags.get(work.session)?.category,
      judge: grade?.category,
      trace: categoryFromTrace(work.tasks),
    };
    const categoryFrom = (['tag', 'judge', 'trace'] as const).find((from) => found[from]) ?? null;
    const graded = grade && reward !== 'fitness' ? { judge, grade } : null;
    if (!graded && work.session.scorer.version !== version) return [];
    return {
      ...work,
      category: categoryFrom && (found[categoryFrom] ?? null),
      categoryFrom,
      model: mostCommon(work.tasks.map(({ model }) => model)),
      graded,
      reward: graded?.grade.grade ?? (meanFitness(work.tasks) as number),
    };
  });
}

export function rewardBasisOf(episodes: Episode[]): RewardBasis {
  const judges = episodes.flatMap(({ graded }) => graded?.judge ?? []);
  const by_fitness = episodes.length - judges.length;
  const source = judges.length === 0 ? 'fitness' : by_fitness === 0 ? 'grade' : 'mixed';
  const count = (from: Episode['categoryFrom']): number => episodes.filter((each) => each.categoryFrom === from).length;
  return {
    reward: { source, graded: judges.length, by_fitness, judges: [...new Set(judges)] },
    categorised_by: { tag: count('tag'), judge: count('judge'), trace: count('trace'), none: count(null) },
  };
}

export function rewardNote({ reward: { source, graded, by_fitness, judges } }: RewardBasis, requested: Reward): string {
  if (source === 'fitness' && requested === 'grade') return 'No session here is graded; see "obs agent grade".';
  if (source === 'fitness')
    return requested === 'fitness'
      ? 'The reward is fitness.'
      : 'No judge has graded these sessions, so the reward is fitness.';
  const by = `The reward is the grade by ${judges.join(' or ')}`;
  if (source === 'grade') return `${by}.`;
  return `${by} for ${plural(graded, 'session')} and fitness for ${withCommas(by_fitness)}. Their scales differ; --reward picks one.`;
}
