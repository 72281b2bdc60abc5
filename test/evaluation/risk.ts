import { mean, quantile, standardDeviation } from 'simple-statistics';
import { groupBy, splitEvenly } from '../../src/base/group.ts';
import { inclusiveRange, round, total } from '../../src/base/numbers.ts';
import { seededRandom } from '../../src/base/random.ts';
import { pushbackChance, type RiskModel } from '../../src/features/live/compute/risk.ts';
import { RISK_FACTOR_NAMES } from '../../src/features/live/compute/risk-factors.ts';
import { isPushback } from '../../src/signals/signal.ts';
import { corpusFolder, foldsByAuthor } from './corpus.ts';
import { auc } from './measures.ts';
import { type Sample, samplesOf } from './risk-samples.ts';

/** The L2 penalty on the summed loss, for cues scaled to unit standard deviation. */
const PENALTY = 60;
const ROUNDS = 400;
/** The limit is one task in ten. Aim lower, because the share varies between sets of authors. */
const WARNED_SHARE = 0.06;

const gotPushback = ({ answer }: Sample) => answer !== null && isPushback(answer);
const labelled = (samples: Sample[]) => samples.filter(({ answer }) => answer !== null);
const atEnd = ({ moments }: Sample) => moments[moments.length - 1];
const byName = (values: number[]) =>
  Object.fromEntries(RISK_FACTOR_NAMES.map((name, at) => [name, round(values[at], 3)])) as RiskModel['weights'];

/** The highest risk that each task reaches. */
function peakRisks(samples: Sample[], riskOf: (values: number[]) => number): number[] {
  return [...groupBy(samples, ({ task }) => task).values()].map((turns) =>
    turns.flatMap(({ moments }) => moments).reduce((peak, values) => Math.max(peak, riskOf(values)), 0),
  );
}

/** The risk is shown during a turn, so half of a turn's weight goes to its end and half to the earlier moments. */
function fit(samples: Sample[]): RiskModel {
  const turns = labelled(samples);
  const columns = RISK_FACTOR_NAMES.map((_, at) => turns.map((turn) => atEnd(turn)[at]));
  const [means, spreads] = [columns.map(mean), columns.map(standardDeviation)];
  const rows = turns.flatMap((turn) =>
    turn.moments.map((values, at, { length }) => ({
      x: [1, ...values.map((value, cue) => (value - means[cue]) / spreads[cue])],
      y: Number(gotPushback(turn)),
      weight: at === length - 1 ? 0.5 : 0.5 / (length - 1),
    })),
  );
  let fitted = [0, ...means.map(() => 0)];
  for (let pass = 0; pass < ROUNDS; pass++) {
    const slope = fitted.map((weight, at) => (at === 0 ? 0 : PENALTY * weight));
    for (const { x, y, weight } of rows) {
      const error = 1 / (1 + Math.exp(-total(x.map((value, at) => value * fitted[at])))) - y;
      for (const [at, value] of x.entries()) slope[at] += weight * error * value;
    }
    fitted = fitted.map((weight, at) => weight - slope[at] / turns.length);
  }
  const weights = spreads.map((spread, at) => fitted[at + 1] / spread);
  const intercept = round(fitted[0] - total(weights.map((weight, at) => weight * means[at])), 3);
  const line = { intercept, weights: byName(weights) };
  const highest = peakRisks(samples, (values) => pushbackChance(values, line));
  return { ...line, means: byName(means), highThreshold: round(quantile(highest, 1 - WARNED_SHARE), 2) };
}

type SampleWithRisk = Sample & { risk: number };

function aucOf(turns: SampleWithRisk[], isPositive: (turn: Sample) => boolean = gotPushback): number {
  const risks = (wanted: boolean) => turns.filter((turn) => isPositive(turn) === wanted).map(({ risk }) => risk);
  return round(auc(risks(false), risks(true)), 3);
}

function intervalByAuthor(turns: SampleWithRisk[]): number[] {
  const [authors, random] = [[...groupBy(turns, ({ author }) => author).values()], seededRandom(1)];
  const draws = inclusiveRange(1, 1000, 1).map(() =>
    aucOf(authors.flatMap(() => authors[Math.floor(random() * authors.length)])),
  );
  return [0.025, 0.975].map((share) => round(quantile(draws, share), 2));
}

const shareOf = <Item>(items: Item[], predicate: (item: Item) => boolean) =>
  round(items.filter(predicate).length / items.length, 3);

const samples = await samplesOf(corpusFolder());
const folds = foldsByAuthor(samples, 5).map(({ train, test }) => ({ test, model: fit(train) }));
const predictHeldOut = (moment: (turn: Sample) => number[]) =>
  folds.flatMap(({ test, model }) =>
    labelled(test).map((turn) => ({ ...turn, risk: pushbackChance(moment(turn), model), cut: model.highThreshold })),
  );
const ends = predictHeldOut(atEnd);
const halfway = predictHeldOut(({ moments }) => moments[Math.floor((moments.length - 1) / 2)]);
const fifths = (turns: SampleWithRisk[]) =>
  splitEvenly(
    turns.toSorted((a, b) => a.risk - b.risk),
    5,
  ).map((part) => `${round(mean(part.map(({ risk }) => risk)), 2)} → ${round(shareOf(part, gotPushback), 2)}`);
const warnings = folds.flatMap(({ test, model }) =>
  peakRisks(test, (values) => pushbackChance(values, model)).map((peak) => peak >= model.highThreshold),
);
const warnedShares = folds.flatMap(({ test, model }) =>
  [...groupBy(test, ({ author }) => author).values()]
    .map((own) => peakRisks(own, (values) => pushbackChance(values, model)))
    .filter(({ length }) => length >= 20)
    .map((own) => shareOf(own, (peak) => peak >= model.highThreshold)),
);
const warned = ends.filter(({ risk, cut }) => risk >= cut);

console.log('on authors outside the fit', {
  turns: ends.length,
  authors: new Set(ends.map(({ author }) => author)).size,
  pushback: shareOf(ends, gotPushback),
  auc: aucOf(ends),
  interval: intervalByAuthor(ends),
  'auc, turns that were not stopped': aucOf(ends.filter((turn) => !atEnd(turn)[RISK_FACTOR_NAMES.indexOf('stopped')])),
  'auc, halfway through the turn': aucOf(halfway),
  'auc, frustration alone': aucOf(ends, ({ answer }) => answer === 'frustration'),
  frustrated: ends.filter(({ answer }) => answer === 'frustration').length,
  'auc, reference formula': aucOf(ends.map((turn) => ({ ...turn, risk: turn.reference }))),
  'shown → observed, by fifth': fifths(ends),
  'the same, halfway': fifths(halfway),
  tasks: warnings.length,
  'tasks that warn': shareOf(warnings, Boolean),
  'the same, for each author with 20 tasks': warnedShares.sort((a, b) => a - b).join(' '),
  'turns that end on a warning': warned.length,
  'pushback after those': shareOf(warned, gotPushback),
});
console.log('for src/features/live/compute/risk.ts', fit(samples));
