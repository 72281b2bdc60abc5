import { resolve } from 'node:path';
import { tasksInSession } from '../../analysis/distinct-tasks.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { groupBy } from '../../base/group.ts';
import { argMax, round } from '../../base/numbers.ts';
import { stripText } from '../../base/strip-text.ts';
import { type CosineScale, cosine, ZERO_VECTOR } from '../../embedding/embedder.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import type { SessionMetrics, TaskSummary } from '../../metrics/schema.ts';
import { withoutText } from '../../metrics/transcript-text.ts';
import { findVersions } from '../../query/find.ts';
import { findUnstoredSession, isExistingPath, isPathReference, loadSessionAtPath } from '../../query/lookup.ts';
import {
  createTaskStepsLoader,
  type ReportCompleteness,
  type ReportOptions,
  type ReportSelection,
  reportCompleteness,
  withSelection,
} from '../../query/report.ts';
import { redactSecrets } from '../../redaction/patterns.ts';
import { contentWords, intentTextToEmbed, rescaleCosine } from '../../scoring/similarity.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type ComparedTask, type SimilarTaskSummary, summariseSimilarTasks } from './compute/similar-tasks.ts';

export interface SimilarOptions extends ReportOptions {
  /** If the query is a session: the task to compare, counting from 1. Defaults to the lowest-scoring task. */
  task?: number;
  minFitness?: number;
  minSimilarity?: number;
  limit?: number;
}

export interface SimilarTasks extends SimilarTaskSummary, ReportScope, ReportCompleteness {
  query: string;
}

const REFERENCE_MIN_FITNESS = 0.85;
const DEFAULT_MIN_SIMILARITY = 0.7;
const DEFAULT_LIMIT = 5;
/** Two similar requests share more n-grams than a request and its work do. The median over all pairs is 0.05. */
const BUILTIN_REQUEST_COSINE_SCALE: CosineScale = { unrelated: 0.05, matching: 0.3, lengthExponent: 0, floor: 0 };

function comparableRequest(task: TaskSummary | undefined): string | null {
  return intentTextToEmbed({ intent: task?.user_intent ?? '' });
}

async function compareWithPastTasks(
  request: string,
  selection: ReportSelection,
  { engine, settings }: Workspace,
): Promise<ComparedTask[]> {
  const isBuiltin = settings.embedder === 'builtin';
  // Filler like "can you please" dominates the n-grams of short requests, so strip it. Language models cope with it.
  const prepare = async (texts: string[]): Promise<string[]> =>
    isBuiltin ? texts.map((text) => contentWords(text).join(' ')) : redactForSending(texts);
  const { embedder } = await engine.modelsFor();
  const scale = isBuiltin ? BUILTIN_REQUEST_COSINE_SCALE : { ...(await embedder.scale()), lengthExponent: 0 };
  const [query = ZERO_VECTOR] = await embedder.embed(await prepare([request]));
  const withSteps = createTaskStepsLoader(selection);
  const compared: ComparedTask[] = [];
  for (const [session, entries] of groupBy(selection.current, (entry) => entry.session)) {
    const { source, task_metrics } = selection.withText(session);
    const requests = entries.map(({ number }) => comparableRequest(task_metrics[number - 1]) ?? '');
    const own = entries.filter((_, at) => requests[at] !== '');
    const vectors = await (await engine.modelsFor(source)).embedder.embed(await prepare(requests.filter(Boolean)));
    for (const [at, entry] of own.entries()) {
      const similarity = round(rescaleCosine(cosine(query, vectors[at] ?? ZERO_VECTOR), request, scale));
      compared.push({ ...entry, similarity, steps: () => withSteps(entry).steps });
    }
  }
  return compared;
}

/** Loads the session that the query names by id or path. Returns null if the query is the text of a request. */
async function findSessionNamedByQuery(
  query: string,
  selection: ReportSelection,
  workspace: Workspace,
): Promise<SessionMetrics | null> {
  if (isExistingPath(query, workspace.cwd)) return loadSessionAtPath(query, workspace);
  if (/\s/.test(query)) return null;
  const path = isPathReference(query, workspace.cwd) ? resolve(workspace.cwd, query) : undefined;
  const [found] = findVersions(query, selection.sessions, { path });
  if (found) return selection.loadStored(found);
  return /^[0-9a-f-]{8,}$|\.jsonl?$/.test(query) ? findUnstoredSession(query, workspace) : null;
}

function pickQueryTask(
  session: SessionMetrics,
  { task: number, text = true }: SimilarOptions,
): ComparedTask & { request: string } {
  const tasks = session.task_metrics;
  const lowestScoring = (): number =>
    argMax(
      [...tasks.keys()],
      (at) => Number(comparableRequest(tasks[at]) !== null) - (tasks[at]?.overall_fitness ?? 0),
    );
  const at = number === undefined ? lowestScoring() : number - 1;
  const [entry, task] = [tasksInSession(text ? session : withoutText(session))[at], tasks[at]];
  if (!entry || !task) throw new UserError(`no such task: the session has ${plural(tasks.length, 'task')}`);
  const request = comparableRequest(task);
  if (request === null)
    throw new UserError(`the request of task ${at + 1} says too little to compare; describe the task in words`);
  return { ...entry, similarity: 1, steps: () => task.execution_trace, request };
}

/** `query` is the text of a request, or a session id or path. */
export function similarTasks(query: string, options: SimilarOptions = {}): Promise<SimilarTasks> {
  return withSelection(options, 'all history', async (selection, workspace) => {
    const { profile, target } = workspace.settings;
    const { minSimilarity: similarity = DEFAULT_MIN_SIMILARITY, limit = DEFAULT_LIMIT } = options;
    const fitness = options.minFitness ?? (profile === 'reference' ? REFERENCE_MIN_FITNESS : target);
    const session = await findSessionNamedByQuery(query, selection, workspace);
    if (!session && options.task !== undefined)
      throw new UserError(`--task needs a session, but "${query}" is not a session id or path`);
    if (!session && contentWords(query).length === 0)
      throw new UserError(`"${query}" says too little to compare; describe the task`);
    const given = session && pickQueryTask(workspace.view(session), options);
    const request = given?.request ?? query;
    const past = (await compareWithPastTasks(request, selection, workspace)).filter(
      ({ task }) => task.id !== given?.task.id,
    );
    const result: SimilarTasks = {
      query: redactSecrets(request),
      ...summariseSimilarTasks(past, given, { fitness, similarity, limit, text: options.text }),
      ...selection.scope,
      ...reportCompleteness(selection, []),
    };
    return stripText(result, { query: '' }, options);
  });
}
