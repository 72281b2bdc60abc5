import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, firstLine, type Hit } from './antipattern.ts';
import { isMisuse } from './misuse.ts';

const LIMIT = 2;

function hits(failures: TaskStep[], limit: number, what: string): Hit[] {
  const last = failures.at(-1);
  if (!last || failures.length <= limit) return [];
  const subject = firstLine(last.output.replace(/^Exit code \d+|<\/?tool_use_error>/g, ''));
  return [{ message: `${failures.length} ${what}`, subject, evidence: failures, actual: failures.length, limit }];
}

export const repeatedSyntaxErrors: Antipattern<{ limit: number }> = {
  id: 'repeated_syntax_errors',
  title: 'repeated tool misuse',
  advice: 'Tell the agent to read a file just before it edits it, and to read an error in full before the next try.',
  defaults: { limit: LIMIT },
  precise: (task: Task, { limit }): Hit[] =>
    hits(task.steps.filter(isMisuse), limit, 'calls failed on bad syntax, a bad flag or a bad edit'),
  literal: (task: Task): Hit[] =>
    hits(
      task.steps.filter((step) => step.status === 'failed'),
      LIMIT,
      'steps failed',
    ),
};
