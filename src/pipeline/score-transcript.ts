import { statSync } from 'node:fs';
import { detectAntipatterns } from '../antipatterns/detect.ts';
import { withSafeExcerpts } from '../metrics/safe-excerpts.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { sessionMetricsOf } from '../metrics/session-metrics.ts';
import { similaritiesOf } from '../scoring/similarity.ts';
import { withIntent, withoutPerson } from '../session/intent.ts';
import type { Session } from '../session/session.ts';
import type { Rereading, Transcript } from '../sources/format.ts';
import { classifyMessages, type Heard } from '../tasks/messages.ts';
import { splitIntoTasks } from '../tasks/split.ts';
import type { Task } from '../tasks/task.ts';

import type { Engine } from './engine.ts';

/** A session's metrics, and what they were made from. */
export interface Judgement {
  session: Session;
  heard: Heard;
  tasks: Task[];
  metrics: SessionMetrics;
}

/** Runs every stage on one transcript. Null where the agent never answered, so that there is nothing to keep. */
export async function judgeTranscript(
  { path, format, companions, part, source = path, intent, isTrial }: Transcript,
  engine: Engine,
  rereading?: Rereading,
): Promise<Judgement | null> {
  const { settings, scorer, assertions } = engine;
  const read = format.read(path, companions, {
    keepsWholeText: assertions?.searchesText,
    part: part?.id,
    ...rereading,
  });
  const session = withIntent(isTrial ? withoutPerson(read) : read, intent);
  const { classifier, embedder } = await engine.modelsFor(source);
  const heard = await classifyMessages(session, classifier);
  const tasks = splitIntoTasks(session, heard);
  if (tasks.length === 0 && session.overhead.length === 0) return null;
  const similarities = await similaritiesOf(tasks, settings.profile, embedder);
  const judged = tasks.map((task, at) => ({
    task,
    similarity: similarities[at] ?? null,
    detections: detectAntipatterns(task, settings.profile === 'reference' ? 'literal' : 'precise', settings),
  }));
  const provenance = {
    source,
    format: format.id,
    fileTime: statSync(path).mtimeMs,
    scorer,
    aliases: settings.project_aliases,
  };
  const metrics = sessionMetricsOf(session, judged, assertions?.judge(session, tasks) ?? [], provenance);
  return { session, heard, tasks, metrics: await withSafeExcerpts(metrics) };
}

export async function scoreTranscript(transcript: Transcript, engine: Engine): Promise<SessionMetrics | null> {
  return (await judgeTranscript(transcript, engine))?.metrics ?? null;
}
