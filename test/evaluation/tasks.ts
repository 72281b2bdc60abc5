import { groupBy } from '../../src/base/group.ts';
import type { SessionMetrics } from '../../src/metrics/schema.ts';
import { scoreTranscript } from '../../src/scan/score-transcript.ts';
import { corpusFolder } from './corpus.ts';
import { defaultEngine } from './engines.ts';
import { loadHistoryFolds } from './task-folds.ts';
import { corpusTasks, type LabelledTask, otherTasks, SET_ASIDE_AUTHORS } from './task-labels.ts';
import { judgeFindings, measureTasks } from './task-measures.ts';
import { fitTaskModels } from './task-training.ts';

const corpus = corpusFolder();
const [picked, others] = [corpusTasks(corpus), otherTasks()];
const isSetAside = ({ author }: LabelledTask) => SET_ASIDE_AUTHORS.includes(author);
const { folds, turnsByFile } = await loadHistoryFolds(corpus);
const shipped = defaultEngine('calibrated');
const { embedder } = await shipped.modelsFor();

// No session is scored by a model that saw its author.
const sessions = new Map<string, SessionMetrics>();
for (const { authors, classifier, transcripts } of folds) {
  const training = [...picked, ...others].filter((task) => !isSetAside(task) && !authors.includes(task.author));
  const builtin = Object.create(shipped.builtin, { taskModels: { value: fitTaskModels(training, turnsByFile) } });
  const engine = { ...shipped, builtin, modelsFor: async () => ({ classifier, embedder }) };
  for (const transcript of transcripts) sessions.set(transcript.file, await scoreTranscript(transcript, () => engine));
}

const samples = {
  'corpus, set aside': picked.filter(isSetAside),
  'corpus, others': picked.filter((task) => !isSetAside(task)),
  'corpus, all': picked,
  'other sessions, set aside': others.filter(isSetAside),
  'other sessions, all': others,
};
for (const [name, labels] of Object.entries(samples)) console.log(name, measureTasks(labels, sessions));

for (const labels of [picked, [...picked, ...others]]) {
  const byRule = [...groupBy(judgeFindings(labels, sessions), ({ finding }) => finding.id)];
  console.table(
    byRule.map(([id, own]) => ({ id, findings: own.length, fair: own.filter(({ isFair }) => isFair).length })),
  );
}
