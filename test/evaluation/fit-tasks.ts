import { writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { corpusFolder } from './corpus.ts';
import { loadHistoryFolds } from './task-folds.ts';
import { corpusTasks, otherTasks } from './task-labels.ts';
import { fitTaskModels } from './task-training.ts';

const corpus = corpusFolder();
const { turnsByFile } = await loadHistoryFolds(corpus);
const models = fitTaskModels([...corpusTasks(corpus), ...otherTasks()], turnsByFile);
const literal = inspect(models, { compact: false }).replace(/([\d}])\n/g, '$1,\n');
writeFileSync(
  new URL('../../src/tasks/fitted-weights.ts', import.meta.url),
  `// Written by \`npm run fit:tasks\`.
import type { TaskModels } from './split.ts';

export const FITTED_TASK_MODELS: TaskModels = ${literal};
`,
);
console.log(models);
