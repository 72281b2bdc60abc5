import { groupBy } from '../../src/base/group.ts';
import { round } from '../../src/base/numbers.ts';
import { isPushback } from '../../src/signals/signal.ts';
import { extractBlameFeatures, findCause } from '../../src/tasks/blame.ts';
import type { Features, LinearModel } from '../../src/tasks/linear-model.ts';
import type { TaskModels } from '../../src/tasks/split.ts';
import { computeStartProbability, extractStartFeatures } from '../../src/tasks/task-start.ts';
import type { TurnInContext } from '../../src/tasks/turn-context.ts';
import type { LabelledTask } from './task-labels.ts';

interface Example<Name extends string> {
  features: Features<Name>;
  label: boolean;
  author: string;
}

const ITERATIONS = 3000;
const RATE = 0.3;
const PENALTY = 2;

/** Logistic regression by gradient descent. A prolific author's examples count for less. */
function fitLinearModel<Name extends string>(examples: Example<Name>[]): LinearModel<Name> {
  const names = Object.keys(examples[0].features) as Name[];
  const byAuthor = groupBy(examples, ({ author }) => author);
  const weights = examples.map(({ author }) => (200 / (50 + byAuthor.get(author).length)) ** 0.4);
  const weightSum = weights.reduce((a, b) => a + b);
  const rows = examples.map(({ features }) => [1, ...names.map((name) => Number(features[name]))]);
  const model = rows[0].map(() => 0);
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const gradient = model.map((weight, at) => (at === 0 ? 0 : (PENALTY * weight) / examples.length));
    for (const [at, row] of rows.entries()) {
      const score = row.reduce((sum, value, column) => sum + value * model[column], 0);
      const error = ((1 / (1 + Math.exp(-score)) - Number(examples[at].label)) * weights[at]) / weightSum;
      for (let column = 0; column < row.length; column++) gradient[column] += error * row[column];
    }
    for (let column = 0; column < model.length; column++) model[column] -= RATE * gradient[column];
  }
  return Object.fromEntries(
    ['intercept', ...names].map((name, at) => [name, round(model[at], 2)]),
  ) as LinearModel<Name>;
}

/**
 * `turnsByFile` must have been classified by a model that never saw their authors, or the fit would trust the
 * classifier too much.
 */
export function fitTaskModels(tasks: LabelledTask[], turnsByFile: Map<string, TurnInContext[]>): TaskModels {
  const messages = tasks.flatMap((task) =>
    turnsByFile.get(task.file).flatMap((context) => {
      const { message: prompt, verdict } = context.turn.message ?? {};
      const isInTask = prompt && context.recent.length > 0 && prompt.line >= task.start && prompt.line <= task.end;
      return isInTask ? { task, context, prompt, verdict, author: task.author } : [];
    }),
  );
  // A resumed session repeats messages.
  const distinct = [...new Map(messages.map((each) => [each.prompt.id, each])).values()];
  const start = fitLinearModel(
    distinct
      .filter(({ prompt }) => prompt.origin !== 'aside')
      .map(({ task, context, prompt, verdict, author }) => ({
        features: extractStartFeatures(context, verdict),
        label: prompt.line === task.start,
        author,
      })),
  );
  const blame = fitLinearModel(
    distinct.flatMap(({ task, context, prompt, verdict, author }) => {
      // A fault's line is the person's report, or the claim or step just before it.
      const isReport = ({ line }: { line: number }) =>
        line === prompt.line ||
        (isPushback(verdict.signal) && line < prompt.line && line > context.recent.at(-1).turn.intent?.line);
      const label = task.faults.some(isReport);
      // The labels list only some of a poor task's complaints, so its other messages teach nothing.
      if (!label && task.isPoor && prompt.line !== task.start) return [];
      const features = extractBlameFeatures(
        context,
        verdict,
        findCause(context),
        computeStartProbability(context, start),
      );
      return { features, label, author };
    }),
  );
  return { start, blame };
}
