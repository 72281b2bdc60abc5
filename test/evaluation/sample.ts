import { join } from 'node:path';
import { shuffle } from 'simple-statistics';
import { outcomeReasonText } from '../../src/analysis/diagnosis.ts';
import { distinctTasks } from '../../src/analysis/distinct-tasks.ts';
import { excerpt } from '../../src/base/one-line.ts';
import { seededRandom } from '../../src/base/random.ts';
import { discover } from '../../src/sources/discover.ts';
import { corpusFolder, historyFolder } from './corpus.ts';
import { defaultEngine, scoreAll } from './engines.ts';

// Prints a random sample of real tasks with one outcome, or findings of one rule, to check against the transcripts.

const corpus = corpusFolder();
const [wanted, count = '20', seed = '1'] = process.argv.slice(3);
const { transcripts } = discover([historyFolder(corpus), join(corpus, 'transcripts', 'claude-code')]);
const entries = distinctTasks(await scoreAll(transcripts, defaultEngine('calibrated')));

const cases = entries.flatMap(({ task, session }) => {
  const header = `${session.source}:${task.line}\n  request: ${excerpt(task.user_intent, 150)}`;
  const findings = task.findings.filter(({ id }) => id === wanted);
  return [
    ...(task.outcome === wanted ? [`${header}\n  ${outcomeReasonText(task)}`] : []),
    ...findings.map(({ message, subject, lines }) => `${header}\n  ${message} (lines ${lines.join(', ')}): ${subject}`),
  ];
});
console.log(
  shuffle(cases, seededRandom(Number(seed)))
    .slice(0, Number(count))
    .join('\n'),
);
console.log(`${cases.length} in all for "${wanted}"`);
