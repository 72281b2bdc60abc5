import { statSync } from 'node:fs';
import { detectAntipatterns } from '../antipatterns/detect.ts';
import { UserError } from '../base/errors.ts';
import { withRedactedExcerpts } from '../metrics/safe-excerpts.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { buildSessionMetrics } from '../metrics/session-metrics.ts';
import { judgeTurnsOf } from '../metrics/turn-outcomes.ts';
import { computeIntentSimilarities } from '../scoring/similarity.ts';
import { withFallbackIntent, withoutHumanMessages } from '../session/intent.ts';
import { inferProject } from '../session/project.ts';
import type { Session } from '../session/session.ts';
import type { RereadCache, Transcript } from '../sources/format.ts';
import { classifyMessages, type SignalsByPrompt } from '../tasks/messages.ts';
import { splitSession } from '../tasks/split.ts';
import type { Task } from '../tasks/task.ts';
import type { ScoringEngine } from '../workspace/engine.ts';
import type { EngineLookup } from '../workspace/engines.ts';

/** A session's metrics, with the intermediate results. */
export interface TranscriptAnalysis {
  session: Session;
  signals: SignalsByPrompt;
  tasks: Task[];
  metrics: SessionMetrics;
}

/** Runs every stage on one transcript. Returns null if the agent never answered. */
export async function analyseTranscript(
  { path, format, relatedFiles, part, source = path, intent, isTrial }: Transcript,
  engineOf: EngineLookup,
  rereadCache?: RereadCache,
): Promise<TranscriptAnalysis | null> {
  const searchesText = ({ settings }: ScoringEngine): boolean => settings.assertions.some(({ never }) => never);
  const readFor = (reader: ScoringEngine): Session =>
    format.read(path, relatedFiles, { keepsWholeText: searchesText(reader), part: part?.id, ...rereadCache });
  // The log determines which project's settings apply, and those may require a second read that keeps the full text.
  const first = readFor(engineOf());
  const engine = engineOf({ project_path: inferProject(first.workingFolder, first.repository)?.path ?? null, source });
  const read = searchesText(engine) && !searchesText(engineOf()) ? readFor(engine) : first;
  const { settings, scorer } = engine;
  // An invalid assertion fails commands run in its project, but must not stop its sessions from being stored.
  const assertions = await engine.assertions().catch(() => null);
  const session = withFallbackIntent(isTrial ? withoutHumanMessages(read) : read, intent);
  const { classifier, embedder } = await engine.modelsFor(source, session);
  const signals = await classifyMessages(session, classifier);
  const { builtin } = engine;
  const { turns, tasks } = splitSession(session, signals, builtin.taskModels, (word) =>
    builtin.embedder.rarityOf(word),
  );
  const [damaged] = session.damagedLines;
  // A live log may end with a partly written line.
  if (tasks.length === 0 && damaged && !rereadCache)
    throw new UserError(`line ${damaged.line} is not JSON in UTF-8, and the rest holds no answer`);
  // A log of nothing but copied history may have been stored as work, and its empty metrics replace that.
  if (tasks.length === 0 && session.overhead.length === 0 && session.earlierKeys.length === 0) return null;
  const similarities = await computeIntentSimilarities(tasks, settings.profile, embedder);
  const outcomes = new Map(
    tasks.flatMap((task) => judgeTurnsOf(task, detectAntipatterns(task, settings.profile, settings))),
  );
  const judged = turns.map((each) => ({
    ...each,
    similarity: similarities.get(each.turn) ?? null,
    outcome: outcomes.get(each.turn) ?? { findings: [] },
  }));
  const provenance = {
    source,
    format: format.id,
    fileTime: statSync(path).mtimeMs,
    scorer,
  };
  const metrics = buildSessionMetrics(session, judged, assertions?.judge(session, tasks) ?? [], provenance);
  return { session, signals, tasks, metrics: await withRedactedExcerpts(metrics) };
}

export async function scoreTranscript(transcript: Transcript, engineOf: EngineLookup): Promise<SessionMetrics | null> {
  return (await analyseTranscript(transcript, engineOf))?.metrics ?? null;
}
