import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { pickSharedVersion } from '../../../analysis/scoring-versions.ts';
import { groupTasksBySession, type SessionTasks } from '../../../analysis/session-work.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { groupBy, mostCommon } from '../../../base/group.ts';
import { argMax, total } from '../../../base/numbers.ts';
import type { SessionSummary, TaskSummary } from '../../../metrics/schema.ts';
import { type CategoryTagNote, type GradeNote, newestNoteBySession } from '../../../metrics/session-notes.ts';
import type { Grade } from '../../../scoring/grade.ts';
import { meanFitness } from '../../../scoring/score-task.ts';
import type { Category } from '../../../tasks/category.ts';
import type { RewardSource } from './reward.ts';

/** A session reduced to its category of work and its reward. */
export interface Episode extends SessionTasks {
  category: string | null;
  categoryFrom: 'tag' | 'judge' | 'trace' | null;
  model: string | null;
  /** Null when fitness is the reward. */
  graded: { judge: string; grade: Grade } | null;
  reward: number;
}

export interface SessionAnnotations {
  tags: CategoryTagNote[];
  gradings: GradeNote[];
}

/** How many sessions got their reward and their category from each source. */
export interface EpisodeSourceCounts {
  reward: { source: 'grade' | 'fitness' | 'mixed'; graded: number; by_fitness: number; judges: string[] };
  categorised_by: Record<'tag' | 'judge' | 'trace' | 'none', number>;
}

/**
 * Tasks that change files decide the category, unless they were less than this share of the effort. Reading and
 * committing usually just support the change.
 */
const MIN_EDITING_EFFORT_SHARE = 0.25;
const MIN_SESSIONS_OF_VERSION = 10;

function inferCategoryFromTasks(tasks: TaskSummary[]): Category | null {
  const effortOf = (some: TaskSummary[]): number => total(some.map((task) => 1 + task.tool_calls));
  const known = tasks.filter(({ work }) => work.category);
  const changing = known.filter(({ work }) => work.files_changed);
  const deciding = effortOf(changing) >= MIN_EDITING_EFFORT_SHARE * effortOf(known) ? changing : known;
  const groups = [...groupBy(deciding, ({ work }) => work.category)];
  return groups.length === 0 ? null : argMax(groups, ([, own]) => effortOf(own))[0];
}

/**
 * Oldest first. The reward `grade` leaves out ungraded sessions. Sessions rewarded by fitness are kept for only one
 * scoring version.
 */
export function buildEpisodes(
  entries: TaskInSession[],
  sessions: SessionSummary[],
  annotations: SessionAnnotations,
  reward: RewardSource,
): Episode[] {
  const tags = newestNoteBySession(annotations.tags, sessions);
  const gradings = newestNoteBySession(
    annotations.gradings.filter(({ grade }) => grade !== null),
    sessions,
  );
  const version = pickSharedVersion([entries], MIN_SESSIONS_OF_VERSION);
  return groupTasksBySession(entries).flatMap((work): Episode | [] => {
    const { judge = '', grade = null } = gradings.get(work.session) ?? {};
    if (reward === 'grade' && !grade) return [];
    const found = {
      tag: tags.get(work.session)?.category,
      judge: grade?.category,
      trace: inferCategoryFromTasks(work.tasks),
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

export function countEpisodeSources(episodes: Episode[]): EpisodeSourceCounts {
  const judges = episodes.flatMap(({ graded }) => graded?.judge ?? []);
  const by_fitness = episodes.length - judges.length;
  const source = judges.length === 0 ? 'fitness' : by_fitness === 0 ? 'grade' : 'mixed';
  const count = (from: Episode['categoryFrom']): number => episodes.filter((each) => each.categoryFrom === from).length;
  return {
    reward: { source, graded: judges.length, by_fitness, judges: [...new Set(judges)] },
    categorised_by: { tag: count('tag'), judge: count('judge'), trace: count('trace'), none: count(null) },
  };
}

export function rewardSourceNote(
  { reward: { source, graded, by_fitness, judges } }: EpisodeSourceCounts,
  requested: RewardSource,
): string {
  if (source === 'fitness' && requested === 'grade')
    return 'No session here is graded. How to grade: obs agent grade --help';
  if (source === 'fitness')
    return requested === 'fitness'
      ? 'The reward is fitness.'
      : 'No model has graded these sessions, so the reward is fitness.';
  const by = `The reward is the grade by ${judges.join(' or ')}`;
  if (source === 'grade') return `${by}.`;
  return `${by} for ${plural(graded, 'session')} and fitness for ${withCommas(by_fitness)}. Their scales differ; --reward picks one.`;
}
