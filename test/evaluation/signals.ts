import { groupBy } from '../../src/base/group.ts';
import { round } from '../../src/base/numbers.ts';
import { loadSettings } from '../../src/config/settings.ts';
import { BATCH_SIZE, OpenAiEmbedder } from '../../src/endpoint/openai-embedder.ts';
import { computeAccuracy, type LabelledPrediction } from '../../src/features/labels/compute/accuracy.ts';
import { createCentroidClassifier } from '../../src/signals/centroid-classifier.ts';
import { createFittedClassifier, type SecondOpinionScorer } from '../../src/signals/fitted-classifier.ts';
import {
  type Classifier,
  isPushback,
  type Message,
  type Signal,
  type SignalVerdict,
} from '../../src/signals/signal.ts';
import { UNCERTAINTY_THRESHOLD, verdictUncertainty } from '../../src/signals/uncertainty.ts';
import { computeHeadScores, fitClassifierHead } from '../../src/signals/vector-head.ts';
import { openCache } from '../../src/store/cache-database.ts';
import { cachedEmbedder } from '../../src/store/vector-cache.ts';
import { EXEMPLAR_FOLDER, readExemplars } from '../../src/workspace/model-files.ts';
import { corpusFolder, foldsByAuthor, type LabelledMessage, labelledMessages, scratchFolder } from './corpus.ts';
import { train } from './training.ts';

type Result = { label: LabelledMessage; verdict: SignalVerdict };

/** Pass a base URL and a model after the corpus path to add a row for that embedder. */
async function endpointOpinion([base_url, embedding_model]: string[]): Promise<SecondOpinionScorer | undefined> {
  if (!base_url) return undefined;
  const scratch = scratchFolder();
  const settings = loadSettings({ base_url, embedding_model }, { OBS_HOME: scratch }, scratch);
  const remote = new OpenAiEmbedder(settings, process.env, () => null);
  const embedder = cachedEmbedder(remote, openCache(scratch, false), { batchSize: BATCH_SIZE });
  const exemplars = readExemplars(EXEMPLAR_FOLDER);
  const head = fitClassifierHead(exemplars, await embedder.embed(exemplars.map(({ text }) => text)));
  return async (texts) => (await embedder.embed(texts)).map((vector) => computeHeadScores(head, vector));
}

const opinion = await endpointOpinion(process.argv.slice(3));
const runs: Record<string, Result[]> = {};
for (const fold of foldsByAuthor(labelledMessages(corpusFolder()), 5)) {
  const { classifier, centroids, model, embedder } = train(fold.train);
  const run = async (name: string, used: Classifier, omitted: Partial<Message>) => {
    const verdicts = await used.classify(fold.test.map((message) => ({ ...message, ...omitted })));
    runs[name] = [...(runs[name] ?? []), ...verdicts.map((verdict, at) => ({ verdict, label: fold.test[at] }))];
  };
  await run('messages.jsonl', classifier, { turn: undefined });
  await run("with the agent's steps", classifier, {});
  await run('without the previous message', classifier, { turn: undefined, previousMessage: undefined });
  await run('reference', createCentroidClassifier(centroids, model.centroidCut, embedder, classifier), {
    turn: undefined,
  });
  if (opinion) await run('endpoint', createFittedClassifier(model, embedder, opinion), { turn: undefined });
}

function summaryRow(results: LabelledPrediction[]) {
  const { messages, pushback, signals, opens, calibration_error } = computeAccuracy(results, true);
  return {
    messages,
    pushback: pushback.f1,
    precision: pushback.precision,
    frustration: signals.frustration.f1,
    positive: signals.positive.f1,
    opens: opens?.f1,
    ece: calibration_error,
    rate: round(pushback.predicted / messages, 3),
    labelled: round(pushback.labelled / messages, 3),
  };
}

const results = runs['messages.jsonl'];
const { pushback, signals, roles, opens, confusion, accuracy } = computeAccuracy(results, true);
const later = results.filter(({ label }) => !label.first);
console.log(`${results.length} messages, five folds by author; accuracy ${accuracy}`);
console.table({ pushback, ...signals, opens, 'opens, first messages aside': computeAccuracy(later, true).opens });
console.table(roles);
console.table(confusion);
console.table(Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, summaryRow(run)])));

const slices: Record<string, (text: string) => boolean> = {
  'up to 200 characters': (text) => text.length <= 200,
  'over 200 characters': (text) => text.length > 200,
  'Chinese or Japanese': (text) => /\p{sc=Han}|\p{sc=Hiragana}/u.test(text),
};
const sliced = Object.entries(slices).map(([name, fits]) => [
  name,
  summaryRow(results.filter(({ label }) => fits(label.text))),
]);
console.table(Object.fromEntries(sliced));
const byAuthor = [...groupBy(results, ({ label }) => label.author).values()].filter((own) => own.length >= 100);
console.log('pushback F1 of authors with 100 messages', byAuthor.map((own) => summaryRow(own).pushback).sort());

const sideOf = (signal: Signal) => (isPushback(signal) ? 'pushback' : signal === 'positive' ? signal : 'other');
const changesScore = ({ label, verdict }: Result) => sideOf(label.signal) !== sideOf(verdict.signal);
const isDoubtful = (each: Result) => !each.label.first && verdictUncertainty(each.verdict) >= UNCERTAINTY_THRESHOLD;
console.log(
  `${later.filter(isDoubtful).length} of ${later.length} later messages are doubtful, and hold`,
  `${later.filter(isDoubtful).filter(changesScore).length} of ${later.filter(changesScore).length} mistakes that move a score.`,
  'With those put right, pushback F1 is',
  summaryRow(
    results.map((each) =>
      isDoubtful(each) ? { ...each, verdict: { ...each.verdict, signal: each.label.signal } } : each,
    ),
  ).pushback,
);
