import { excerpt } from '../base/one-line.ts';
import type { Task, TaskStep, TaskWithTurns } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';
import { failedFromToolMisuse } from './misuse.ts';

const DEFAULT_MAX_FAILURES = 2;

function firstLine(text: string): string {
  return excerpt(text.trimStart().split('\n', 1)[0] ?? '', 1000);
}

function hitIfTooManyFailures(failures: TaskStep[], limit: number, what: string): Hit[] {
  const lastError = failures.at(-1)?.output.replace(/^Exit code \d+|<\/?tool_use_error>/g, '') ?? '';
  return hitOverLimit(failures, limit, firstLine(lastError), `${failures.length} ${what}`);
}

export const repeatedSyntaxErrors: Antipattern<{ limit: number }> = {
  id: 'repeated_syntax_errors',
  title: 'kept calling a tool wrongly',
  advice: 'Tell the agent to read a file just before it edits it, and to read an error in full before the next try.',
  rule: 'Read a file just before you edit it, and read an error in full before you try again.',
  defaults: { limit: DEFAULT_MAX_FAILURES },
  detect: ({ turns }: TaskWithTurns, { limit }): Hit[] =>
    turns.flatMap(({ steps }) =>
      hitIfTooManyFailures(
        steps.filter(failedFromToolMisuse),
        limit,
        'calls failed on bad syntax, a bad flag or a bad edit',
      ),
    ),
  detectAsPublished: (task: Task): Hit[] =>
    hitIfTooManyFailures(
      task.steps.filter((step) => step.status === 'failed'),
      DEFAULT_MAX_FAILURES,
      'steps failed',
    ),
};
