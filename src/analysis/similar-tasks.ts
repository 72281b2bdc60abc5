import { argMax } from '../base/numbers.ts';
import type { StepMetrics, TaskSummary } from '../metrics/schema.ts';
import { type Divergence, divergenceOf, type Stage, stagesOf } from './approach.ts';
import type { TaskInSession } from './distinct-tasks.ts';

const SHOWN = [
  'user_intent',
  'line',
  'started_at',
  'model',
  'outcome',
  'overall_fitness',
  'pushback_count',
  'tool_calls',
  'tokens_used',
  'wall_time',
] as const;

export interface PastTask extends Pick<TaskSummary, (typeof SHOWN)[number]> {
  session_id: string;
  task: number;
  source: string;
  agent: string;
  project: string | null;
  similarity: number;
}

export interface Alike extends TaskInSession {
  similarity: number;
  /** As stored, text and all: what a shell step was for shows only in its command. */
  steps(): StepMetrics[];
}

export interface Precedents {
  min_fitness: number;
  min_similarity: number;
  /** Past tasks that are alike enough, however they went. */
  total_similar: number;
  /** Those that met the fitness with no pushback, the best first. */
  matches: PastTask[];
  /** The highest similarity below the cut, where nothing is above it. */
  nearest_miss: number | null;
  best: (PastTask & { stages: Stage[] }) | null;
  /** The task that was named or, for words, the most similar one that failed or drew pushback. */
  poor: (PastTask & { stages: Stage[] }) | null;
  divergence: Divergence | null;
}

export interface Cuts {
  fitness: number;
  similarity: number;
  limit: number;
  hasText: boolean;
}

function pastTask({ task, session, number, similarity }: Alike): PastTask {
  const { session_id, source, agent, project } = session;
  const facts = Object.fromEntries(SHOWN.map((key) => [key, task[key]])) as Pick<TaskSummary, (typeof SHOWN)[number]>;
  return { session_id, task: number, source, agent, project, similarity, ...facts };
}

function wentBadly({ task }: Alike): boolean {
  return task.pushback_count > 0 || task.outcome === 'failed';
}

export function precedentsOf(past: Alike[], given: Alike | null, cuts: Cuts): Precedents {
  const alike = past
    .filter(({ similarity }) => similarity >= cuts.similarity)
    .sort((a, b) => b.similarity - a.similarity);
  const merit = ({ task, similarity }: Alike): number => task.overall_fitness * similarity;
  const good = alike
    .filter(
      (each) => each.task.overall_fitness >= cuts.fitness && !wentBadly(each) && each.task.outcome !== 'interrupted',
    )
    .sort((a, b) => merit(b) - merit(a));
  const withStages = (each: Alike | undefined): Precedents['best'] => {
    if (!each) return null;
    const stages = stagesOf(each.steps());
    return {
      ...pastTask(each),
      stages: cuts.hasText ? stages : stages.map((stage) => ({ ...stage, description: '', program: null })),
    };
  };
  const best = withStages(good[0]);
  const poor = withStages(given ?? (best ? alike.find(wentBadly) : undefined));
  return {
    min_fitness: cuts.fitness,
    min_similarity: cuts.similarity,
    total_similar: alike.length,
    matches: good.slice(0, cuts.limit).map(pastTask),
    nearest_miss:
      alike.length === 0 && past.length > 0 ? argMax(past, ({ similarity }) => similarity).similarity : null,
    best,
    poor,
    divergence: best && poor ? divergenceOf(poor.stages, best.stages) : null,
  };
}
