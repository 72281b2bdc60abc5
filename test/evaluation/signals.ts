import { mean } from 'simple-statistics';
import { groupBy } from '../../src/base/group.ts';
import { round, total } from '../../src/base/numbers.ts';
import { centroidClassifier } from '../../src/signals/centroid-classifier.ts';
import { isPushback, SIGNALS, type Verdict } from '../../src/signals/signal.ts';
import { corpusFolder, foldsByAuthor, type LabelledMessage, labelledMessages } from './corpus.ts';
import { precisionAndRecall } from './measures.ts';
import { train } from './training.ts';

type Result = { label: LabelledMessage; verdict: Verdict };

const calibrated: Result[] = [];
const reference: Result[] = [];
for (const fold of foldsByAuthor(labelledMessages(corpusFolder()), 5)) {
  const { classifier, centroids, model, embedder } = train(fold.train);
  const paired = (verdicts: Verdict[]) => verdicts.map((verdict, at) => ({ verdict, label: fold.test[at] }));
  calibrated.push(...paired(await classifier.classify(fold.test)));
  reference.push(
    ...paired(await centroidClassifier(centroids, model.centroidCut, embedder, classifier).classify(fold.test)),
  );
}

function row(results: Result[], test: (each: Pick<Verdict, 'signal' | 'opens'>) => boolean) {
  const measures = precisionAndRecall(results.map(({ verdict, label }) => [test(verdict), test(label)]));
  return Object.fromEntries(Object.entries(measures).map(([name, value]) => [name, round(value, 3)]));
}

const pushesBack = ({ signal }: Pick<Verdict, 'signal'>) => isPushback(signal);
const later = calibrated.filter(({ label }) => !label.first);
console.log(`${calibrated.length} messages, five folds by author`);
console.table({
  pushback: row(calibrated, pushesBack),
  ...Object.fromEntries(SIGNALS.map((signal) => [signal, row(calibrated, (each) => each.signal === signal)])),
  opens: row(calibrated, (each) => each.opens),
  'opens, first messages aside': row(later, (each) => each.opens),
  'reference: pushback': row(reference, pushesBack),
  'reference: frustration': row(reference, (each) => each.signal === 'frustration'),
});

const bins = groupBy(calibrated, ({ verdict }) => Math.floor(verdict.confidence * 10));
const gap = (bin: Result[]) =>
  Math.abs(total(bin.map(({ verdict, label }) => verdict.confidence - Number(verdict.signal === label.signal))));
console.log('expected calibration error', round(total([...bins.values()].map(gap)) / calibrated.length, 3));
console.log('pushback rate, predicted', round(mean(calibrated.map(({ verdict }) => Number(pushesBack(verdict)))), 3));
console.log('pushback rate, labelled', round(mean(calibrated.map(({ label }) => Number(pushesBack(label)))), 3));
