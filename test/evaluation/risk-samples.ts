import { relative, sep } from 'node:path';
import { computeReferenceRisk } from '../../src/features/live/compute/reference-risk.ts';
import { riskFactorValues } from '../../src/features/live/compute/risk-factors.ts';
import { type CurrentTurn, describeCurrentTurn } from '../../src/features/live/compute/turn.ts';
import { analyseTranscript } from '../../src/scan/score-transcript.ts';
import { type SessionEvent, stepsOf } from '../../src/session/session.ts';
import type { Signal } from '../../src/signals/signal.ts';
import { discover } from '../../src/sources/discover.ts';
import type { Transcript } from '../../src/sources/format.ts';
import type { ScoringEngine } from '../../src/workspace/engine.ts';
import { foldsByAuthor, historyFolder, labelledMessages } from './corpus.ts';
import { defaultEngine } from './engines.ts';
import { rawRecords } from './raw-log.ts';
import { train } from './training.ts';

/** One turn of the history. */
export interface Sample {
  author: string;
  task: string;
  /** The cue values before the agent's first event, and after each event. */
  moments: number[][];
  /** The label of the user's next message, if it has one. */
  answer: Signal | null;
  /** The risk from the reference formula at the end of the turn. */
  reference: number;
}

function cuesOverTime(turn: CurrentTurn): number[][] {
  const upTo = (events: SessionEvent[]) => ({ ...turn, events, steps: turn.steps.slice(0, stepsOf(events).length) });
  return Array.from({ length: turn.events.length + 1 }, (_, count) =>
    riskFactorValues(upTo(turn.events.slice(0, count))),
  );
}

/** Scores only the part of the log before `line`. */
async function referenceRiskBefore(
  line: number,
  transcript: Transcript,
  engine: ScoringEngine,
  read: typeof rawRecords,
) {
  const records = (path: string) => read(path).filter((entry) => path !== transcript.path || entry.line < line);
  const { tasks = [], metrics } =
    (await analyseTranscript(transcript, () => engine, {
      read: ({ format, path, relatedFiles }, options) => format.read(path, relatedFiles, { ...options, records }),
    })) ?? {};
  const [task, scored] = [tasks.at(-1), metrics?.task_metrics.at(-1)];
  return task && scored ? computeReferenceRisk(task, scored, metrics?.task_metrics.slice(0, -1) ?? []).value : 0;
}

/** Each author's messages are classified by a classifier trained without that author. */
export async function samplesOf(corpus: string): Promise<Sample[]> {
  const history = historyFolder(corpus);
  const messages = labelledMessages(corpus, history);
  const labels = new Map(messages.map(({ uuid, signal }) => [uuid, signal]));
  const { transcripts } = discover([history]);
  const [engine, reference] = [defaultEngine('calibrated'), defaultEngine('reference')];
  const { embedder } = await engine.modelsFor();
  // Keyed by prompt id, because a resumed session repeats the turns of the original.
  const samples = new Map<string, Sample>();
  for (const fold of foldsByAuthor(messages, 5)) {
    const { classifier } = train(fold.train);
    const heldOutEngine = { ...engine, modelsFor: async () => ({ classifier, embedder }) };
    for (const transcript of transcripts) {
      const [author] = relative(history, transcript.path).split(sep);
      const judged =
        fold.test.some((each) => each.author === author) && (await analyseTranscript(transcript, () => heldOutEngine));
      if (!judged) continue;
      const files = new Map([transcript.path, ...transcript.relatedFiles].map((path) => [path, rawRecords(path)]));
      const read = (path: string) => files.get(path) ?? [];
      const uuids = new Map(read(transcript.path).map(({ line, record }) => [line, record.uuid]));
      const { turns } = judged;
      for (const [at, turn] of turns.entries()) {
        const response = turn.events.find(({ kind }) => kind === 'response');
        const task = response && judged.tasks.find(({ events }) => events.includes(response));
        if (!turn.intent || !task || samples.get(turn.intent.id)?.answer) continue;
        const line = turns[at + 1]?.intent?.line ?? 0;
        const answer = labels.get(uuids.get(line) ?? '') ?? null;
        const published = answer ? await referenceRiskBefore(line, transcript, reference, read) : 0;
        samples.set(turn.intent.id, {
          author,
          task: task.intent?.id ?? transcript.path,
          moments: cuesOverTime(describeCurrentTurn(turns.slice(0, at + 1))),
          answer,
          reference: published,
        });
      }
    }
  }
  return [...samples.values()];
}
