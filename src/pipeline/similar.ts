import { type Divergence, divergenceOf, type Stage, stagesOf } from '../analysis/approach.ts';
import { type TaskInSession, tasksOf } from '../analysis/distinct-tasks.ts';
import type { Scope } from '../analysis/selection.ts';
import { UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { argMax, round } from '../base/numbers.ts';
import { type CosineScale, cosine, ZERO_VECTOR } from '../embedding/embedder.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import type { SessionMetrics, TaskSummary } from '../metrics/schema.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { comparableIntent, contentWords, rescale } from '../scoring/similarity.ts';
import { isExistingPath, sessionAt, storedVersions, unstoredSession } from './lookup.ts';
import { type Completeness, completenessOf, type Reported, type ReportOptions, withSelection } from './report.ts';
import type { Workspace } from './workspace.ts';

export interface SimilarOptions extends ReportOptions {
  /** With a session in place of words: which of its tasks, from 1. By default its poorest. */
  task?: number;
  minFitness?: number;
  minSimilarity?: number;
  limit?: number;
}

export interface PastTask
  extends Pick<
    TaskSummary,
    | 'user_intent'
    | 'line'
    | 'started_at'
    | 'model'
    | 'outcome'
    | 'overall_fitness'
    | 'pushback_count'
    | 'tool_calls'
    | 'tokens_used'
    | 'wall_time'
  > {
  session_id: string;
  task: number;
  source: string;
  agent: string;
  project: string | null;
  similarity: number;
}

export interface SimilarTasks extends Scope, Completeness {
  query: string;
  min_fitness: number;
  min_similarity: number;
  /** Past tasks that are alike enough, however they went. */
  total_similar: number;
  /** Those that met the fitness with no pushback, the best first. */
  matches: PastTask[];
  /** The highest similarity below the cut, where nothing is above it. */
  nearest_miss: number | null;
  best: (PastTask & { stages: Stage[] }) | null;
  /** The task that was named or, for words, a past one that was asked in much the same words and went badly. */
  poor: (PastTask & { stages: Stage[] }) | null;
  divergence: Divergence | null;
}

const PUBLISHED_FITNESS = 0.85;
const DEFAULT_CUT = 0.7;
const DEFAULT_LIMIT = 5;
/** Two requests for like work share more n-grams than a request and its work do. The median of all pairs is 0.05. */
const BUILTIN_SCALE: CosineScale = { unrelated: 0.05, matching: 0.3, lengthExponent: 0, floor: 0 };

async function similaritiesTo(
  request: string,
  entries: TaskInSession[],
  selection: Reported,
  { engine, settings }: Workspace,
): Promise<Map<TaskInSession, number>> {
  const isBuiltin = settings.embedder === 'builtin';
  // To n-grams, "can you take a look at" is much of what two short requests share. A language model knows better.
  const prepared = async (texts: string[]): Promise<string[]> =>
    isBuiltin ? texts.map((text) => contentWords(text).join(' ')) : screened(texts);
  const { embedder } = await engine.modelsFor();
  const scale = isBuiltin ? BUILTIN_SCALE : { ...(await embedder.scale()), lengthExponent: 0 };
  const [query = ZERO_VECTOR] = await embedder.embed(await prepared([request]));
  const similarities = new Map<TaskInSession, number>();
  for (const [session, own] of groupBy(entries, (entry) => entry.session)) {
    const { source, task_metrics } = selection.originOf(session).summary;
    const comparable = own.flatMap((entry) => {
      const intent = comparableIntent({ intent: task_metrics[entry.number - 1]?.user_intent ?? '' });
      return intent === null ? [] : { entry, intent };
    });
    const vectors = await (await engine.modelsFor(source)).embedder.embed(
      await prepared(comparable.map(({ intent }) => intent)),
    );
    for (const [at, { entry }] of comparable.entries())
      similarities.set(entry, round(rescale(cosine(query, vectors[at] ?? ZERO_VECTOR), request, scale)));
  }
  return similarities;
}

/** One word can be a session's id or path. Anything else is a request. */
async function sessionNamed(query: string, selection: Reported, workspace: Workspace): Promise<SessionMetrics | null> {
  const { cwd } = workspace;
  if (isExistingPath(query, cwd)) return sessionAt(query, workspace);
  if (/\s/.test(query)) return null;
  const [found] = storedVersions(
    query,
    selection.sessions.map((summary) => ({ path: '', summary })),
    cwd,
  );
  if (found) return selection.originOf(found.summary).load();
  return /^[0-9a-f-]{8,}$|\.jsonl?$/.test(query) ? unstoredSession(query, workspace) : null;
}

function pastTask({ task, session, number }: TaskInSession, similarity: number): PastTask {
  const {
    user_intent,
    line,
    started_at,
    model,
    outcome,
    overall_fitness,
    pushback_count,
    tool_calls,
    tokens_used,
    wall_time,
  } = task;
  const { session_id, source, agent, project } = session;
  const facts = {
    user_intent,
    line,
    started_at,
    model,
    outcome,
    overall_fitness,
    pushback_count,
    tool_calls,
    tokens_used,
    wall_time,
  };
  return { session_id, task: number, source, agent, project, similarity, ...facts };
}

function taskNumbered(session: SessionMetrics, number: number | undefined): TaskInSession {
  const tasks = tasksOf(session);
  const entry =
    number === undefined && tasks.length > 0
      ? argMax(tasks, ({ task }) => -task.overall_fitness)
      : tasks[(number ?? 0) - 1];
  if (!entry) throw new UserError(`--task ${number}: the session has ${plural(tasks.length, 'task')}`);
  return entry;
}

/** `query` is a request in words, or the id or path of a session. */
export function similarTasks(query: string, options: SimilarOptions = {}): Promise<SimilarTasks> {
  return withSelection(options, 'all history', async (selection, workspace) => {
    const { settings } = workspace;
    const { minSimilarity = DEFAULT_CUT, limit = DEFAULT_LIMIT, text = true } = options;
    const minFitness = options.minFitness ?? (settings.profile === 'reference' ? PUBLISHED_FITNESS : settings.target);
    const found = await sessionNamed(query, selection, workspace);
    if (!found && options.task !== undefined)
      throw new UserError(`--task goes with a session, and "${query}" names none`);
    const named = found && workspace.view(found);
    const given = named && taskNumbered(named, options.task);
    const request = given?.task.user_intent ?? query;
    if (given ? comparableIntent({ intent: request }) === null : contentWords(request).length === 0)
      throw new UserError(
        `${given ? `the request of task ${given.number}` : `"${query}"`} says too little to compare; describe the task in words`,
      );

    const others = selection.current.filter(({ task }) => task.id !== given?.task.id);
    const similarities = await similaritiesTo(request, others, selection, workspace);
    const alike = [...similarities].filter(([, similarity]) => similarity >= minSimilarity);
    const isGood = ({ task }: TaskInSession): boolean =>
      task.overall_fitness >= minFitness &&
      task.pushback_count === 0 &&
      task.outcome !== 'failed' &&
      task.outcome !== 'interrupted';
    const merit = ([{ task }, similarity]: [TaskInSession, number]): number => task.overall_fitness * similarity;
    const good = alike.filter(([entry]) => isGood(entry)).sort((a, b) => merit(b) - merit(a));
    const detailed = (
      entry: TaskInSession,
      similarity: number,
      whole: SessionMetrics,
    ): PastTask & { stages: Stage[] } => ({
      ...pastTask(tasksOf(whole)[entry.number - 1] as TaskInSession, similarity),
      stages: stagesOf(whole.task_metrics[entry.number - 1]?.execution_trace ?? []),
    });
    const [best] = good
      .slice(0, 1)
      .map(([entry, similarity]) => detailed(entry, similarity, selection.whole(entry.session)));
    const wentBadly = alike
      .filter(([{ task }]) => task.pushback_count > 0 || task.outcome === 'failed')
      .sort((a, b) => b[1] - a[1]);
    const [poor] =
      named && given
        ? [detailed(given, 1, text ? named : withoutText(named))]
        : wentBadly
            .slice(0, best ? 1 : 0)
            .map(([entry, similarity]) => detailed(entry, similarity, selection.whole(entry.session)));
    return {
      query: text ? request : '',
      min_fitness: minFitness,
      min_similarity: minSimilarity,
      total_similar: alike.length,
      matches: good.slice(0, limit).map(([entry, similarity]) => pastTask(entry, similarity)),
      nearest_miss:
        alike.length === 0 && similarities.size > 0 ? argMax([...similarities.values()], (each) => each) : null,
      best: best ?? null,
      poor: poor ?? null,
      divergence: best && poor ? divergenceOf(poor.stages, best.stages) : null,
      ...selection.scope,
      ...completenessOf(selection, []),
    };
  });
}
