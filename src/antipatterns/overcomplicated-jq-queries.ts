import { type Invocation, operandsOf } from '../session/invocation.ts';
import type { Task } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';

/** Other commands in the pipeline can fail too, so match only errors from jq. */
const JQ_ERROR_REGEX = /^jq: (?:error(?!: Could not open)|\d+ compile error)|^failed to parse jq expression/m;
/** A correct jq program also fails if the previous command outputs an error instead of data. */
const INPUT_COMMAND_ERROR_REGEX = /^(?:gh|curl|cat): /m;

function extractJqQueries(invocation: Invocation): string[] {
  if (invocation.program === 'jq') return operandsOf(invocation);
  return invocation.program === 'gh'
    ? invocation.args.filter((_, at) => /^(?:--jq|-q)$/.test(invocation.args[at - 1] ?? ''))
    : [];
}

function findHits(task: Task, { limit }: { limit: number }): Hit[] {
  return task.steps.flatMap((step) => {
    const [longest = ''] = step.invocations.flatMap(extractJqQueries).sort((a, b) => b.length - a.length);
    if (longest.length <= limit || !JQ_ERROR_REGEX.test(step.output) || INPUT_COMMAND_ERROR_REGEX.test(step.output))
      return [];
    const message = `a jq program of ${longest.length} characters failed`;
    return [{ message, subject: longest, evidence: [step], actual: longest.length, limit }];
  });
}

export const overcomplicatedJqQueries: Antipattern<{ limit: number }> = {
  id: 'overcomplicated_jq_queries',
  title: 'wrote a long jq query that failed',
  advice: 'Tell the agent to build a jq program a stage at a time, or keep a query that works in a script.',
  rule: 'Build a `jq` program one stage at a time, and look at the output of each.',
  defaults: { limit: 80 },
  detect: findHits,
};
