import { linearRegression, mean, median } from 'simple-statistics';
import { distinctTasks } from '../../src/analysis/distinct-tasks.ts';
import { meanOfKnown, round } from '../../src/base/numbers.ts';
import { cosine } from '../../src/embedding/embedder.ts';
import { splitNormalisedWords } from '../../src/embedding/ngrams.ts';
import { fitBaselines } from '../../src/features/calibrate/compute/baseline-fit.ts';
import { DEFAULT_BASELINES } from '../../src/scoring/calibration.ts';
import { COMPONENTS, tokenEconomyScore } from '../../src/scoring/formulas.ts';
import { PROFILES } from '../../src/scoring/profile.ts';
import {
  adjustCosineForLength,
  extractTaskText,
  intentTextToEmbed,
  workTextToEmbed,
} from '../../src/scoring/similarity.ts';
import { discover } from '../../src/sources/discover.ts';
import { classifyMessages } from '../../src/tasks/messages.ts';
import { splitIntoTurns } from '../../src/tasks/turns.ts';
import { corpusFolder, historyFolder } from './corpus.ts';
import { defaultEngine, scoreAll } from './engines.ts';
import { auc } from './measures.ts';

const { transcripts } = discover([historyFolder(corpusFolder())]);

const { classifier, embedder } = await defaultEngine('calibrated').modelsFor();
const pairs: { session: string; texts: string[] }[] = [];
for (const { path, format, relatedFiles } of transcripts) {
  const session = format.read(path, relatedFiles);
  for (const task of splitIntoTurns(session, await classifyMessages(session, classifier))) {
    const intent = intentTextToEmbed(extractTaskText(task));
    if (intent !== null && task.responses.length > 0)
      pairs.push({ session: path, texts: [intent, workTextToEmbed(extractTaskText(task))] });
  }
}
const vectors = await Promise.all(pairs.map(({ texts }) => embedder.embed(texts)));
const cosines = (offset: number) =>
  vectors.map(([intent], at) => cosine(intent, vectors[(at + offset) % vectors.length][1]));
const byLength = cosines(0).flatMap((raw, at) =>
  raw > 0 ? [[Math.log(splitNormalisedWords(pairs[at].texts[0]).length), Math.log(raw)]] : [],
);
const lengthExponent = round(linearRegression(byLength).m, 2);
const [matching, neighbouring, unrelated] = [0, 1, Math.floor(vectors.length / 2)].map((offset) =>
  cosines(offset).map((raw, at) => adjustCosineForLength(raw, pairs[at].texts[0], { lengthExponent, floor: 0 })),
);
console.log('cosine scale', {
  unrelated: round(median(unrelated), 3),
  matching: round(median(matching), 3),
  lengthExponent,
});
console.log("AUC of own work against the next task's", round(auc(neighbouring, matching), 3));
console.log("AUC of own work against a distant task's", round(auc(unrelated, matching), 3));

for (const profile of PROFILES) {
  const tasks = distinctTasks(await scoreAll(transcripts, defaultEngine(profile))).map(({ task }) => task);
  if (profile === 'calibrated') console.log('baselines', fitBaselines(tasks, DEFAULT_BASELINES));
  const measured = tasks.filter((task) => task.tokens_used !== null);
  console.log(`typical values, ${profile}, under the current scale and baselines (${tasks.length} tasks)`, {
    thrift: round(mean(measured.map((task) => tokenEconomyScore(task.tokens_used ?? 0, task.baseline_tokens))), 2),
    ...Object.fromEntries(
      (['semantic_similarity', ...COMPONENTS] as const).map((key) => [
        key,
        round(meanOfKnown(tasks.map((task) => task[key])), 2),
      ]),
    ),
  });
}
