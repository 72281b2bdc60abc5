import { statSync } from 'node:fs';
import { detectAntipatterns } from '../antipatterns/detect.ts';
import { concatMap } from '../base/concat-map.ts';
import { UserError } from '../base/errors.ts';
import { memoise } from '../base/memo.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { buildSessionMetrics } from '../metrics/session-metrics.ts';
import { judgeTurnsOf } from '../metrics/turn-outcomes.ts';
import { computeIntentSimilarities } from '../scoring/similarity.ts';
import { withFallbackIntent, withoutHumanMessages } from '../session/intent.ts';
import { inferProject } from '../session/project.ts';
import type { Session } from '../session/session.ts';
import type { Transcript } from '../sources/format.ts';
import type { TranscriptReader } from '../sources/growing-transcript.ts';
import { splitSession } from '../tasks/split.ts';
import type { Task, Turn } from '../tasks/task.ts';
import type { ScoringEngine } from '../workspace/engine.ts';
import type { EngineLookup } from '../workspace/engines.ts';
import type { ScoringCache } from './scoring-cache.ts';

/** A session's metrics, with the intermediate results. */
export interface TranscriptAnalysis {
  turns: Turn[];
  tasks: Task[];
  metrics: SessionMetrics;
}

/** What a caller keeps between the analyses of a session that is still being written. */
export interface LiveCache {
  read: TranscriptReader;
  scores?: ScoringCache;
}

/** Runs every stage on one transcript. Returns null if the agent never answered. */
export async function analyseTranscript(
  transcript: Transcript,
  engineOf: EngineLookup,
  live?: LiveCache,
): Promise<TranscriptAnalysis | null> {
  const { path, format, relatedFiles, part, source = path, intent, isTrial, keepsAllText } = transcript;
  const searchesText = ({ settings }: ScoringEngine): boolean => settings.assertions.some(({ never }) => never);
  const readFor = (reader: ScoringEngine): Session => {
    const options = { keepsWholeText: searchesText(reader), part: part?.id };
    return live ? live.read(transcript, options) : format.read(path, relatedFiles, options);
  };
  // The log determines which project's settings apply, and those may require a second read that keeps the full text.
  const first = readFor(engineOf());
  const engine = engineOf({ project_path: inferProject(first.workingFolder, first.repository)?.path ?? null, source });
  const read = searchesText(engine) && !searchesText(engineOf()) ? readFor(engine) : first;
  const { settings, scorer } = engine;
  // An invalid assertion fails commands run in its project, but must not stop its sessions from being stored.
  const assertions = await engine.assertions().catch(() => null);
  const logged = withFallbackIntent(isTrial ? withoutHumanMessages(read) : read, intent);
  const { classifier, embedder } = await (keepsAllText ? engine.localModels() : engine.modelsFor(source, logged));
  const cache = live?.scores?.resultsFor(engine, embedder.id);
  const { builtin } = engine;
  const models = { ...builtin.taskModels, classifier, rarityOf: (word: string) => builtin.embedder.rarityOf(word) };
  const { session, turns, tasks } = await (cache ? cache.splitter.split(logged, models) : splitSession(logged, models));
  const [damaged] = session.damagedLines;
  // A live log may end with a partly written line.
  if (tasks.length === 0 && damaged && !live)
    throw new UserError(`line ${damaged.line} is not JSON in UTF-8, and the rest holds no answer`);
  // A log of nothing but copied history may have been stored as work, and its empty metrics replace that.
  if (tasks.length === 0 && session.overhead.length === 0 && session.earlierKeys.length === 0) return null;
  const similarities = await computeIntentSimilarities(tasks, settings.profile, embedder, cache?.similarities);
  const outcomes = new Map(
    concatMap(tasks, (task) =>
      memoise(cache?.taskOutcomes, task, null, () =>
        judgeTurnsOf(task, detectAntipatterns(task, settings.profile, settings), cache?.logOutcomes),
      ),
    ),
  );
  const analysed = turns.map((judged) => ({
    judged,
    similarity: similarities.get(judged.turn) ?? null,
    outcome: outcomes.get(judged.turn) ?? { findings: [] },
  }));
  const provenance = {
    source,
    format: format.id,
    fileTime: statSync(path).mtimeMs,
    scorer,
    detail: keepsAllText ? ('everything' as const) : settings.keep_text,
  };
  const metrics = await buildSessionMetrics(
    session,
    analysed,
    assertions?.judge(session, tasks) ?? [],
    provenance,
    cache,
  );
  return { turns: turns.map(({ turn }) => turn), tasks, metrics };
}

export async function scoreTranscript(transcript: Transcript, engineOf: EngineLookup): Promise<SessionMetrics | null> {
  return (await analyseTranscript(transcript, engineOf))?.metrics ?? null;
}
