import { asksForHelp } from '../session/invocation.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';
import { failedWithUsageError, findMisusedInvocation } from './misuse.ts';

const MAX_TOOLS_WITHOUT_HELP = 2;

function findHits(task: Task, { limit }: { limit: number }): Hit[] {
  const runs: { program: string; failures: TaskStep[] }[] = [];
  const openRuns = new Map<string, TaskStep[]>();
  for (const step of task.steps) {
    const programsAskedForHelp = step.invocations
      .filter(asksForHelp)
      .map(({ program, args }) => (program === 'man' ? args.at(-1) : program));
    for (const program of programsAskedForHelp) openRuns.delete(`${step.thread} ${program}`);
    const program =
      programsAskedForHelp.length === 0 && failedWithUsageError(step)
        ? findMisusedInvocation(step)?.program
        : undefined;
    if (program === undefined) continue;
    const key = `${step.thread} ${program}`;
    const failures = openRuns.get(key) ?? [];
    if (failures.length === 0) runs.push({ program, failures });
    // Parallel calls count once, because the agent wrote them all before it saw the first error.
    if (failures.at(-1)?.responseId !== step.responseId) failures.push(step);
    openRuns.set(key, failures);
  }
  return runs.flatMap(({ program, failures }) => {
    const message = `one program was called wrongly ${failures.length} times with no look at its help`;
    return hitOverLimit(failures, limit, program, message);
  });
}

function findHitsAsPublished({ steps }: Task): Hit[] {
  const tools = [...new Set(steps.map((step) => step.tool))];
  const sawHelp = steps.some((step) => step.invocations.some(({ args }) => args.includes('--help')));
  if (sawHelp || tools.length <= MAX_TOOLS_WITHOUT_HELP) return [];
  const evidence = tools.flatMap((tool) => steps.find((step) => step.tool === tool) ?? []);
  const message = `${tools.length} tools were used and --help never was`;
  return [{ message, subject: tools.join(', '), evidence, actual: tools.length, limit: MAX_TOOLS_WITHOUT_HELP }];
}

export const noHelpFlagUsage: Antipattern<{ limit: number }> = {
  id: 'no_help_flag_usage',
  title: "guessed at a command's flags",
  advice: 'Put the right invocation in your rules file, or tell the agent to run --help after one usage error.',
  rule: 'After one usage error from a program, read its `--help` before you run it again.',
  defaults: { limit: 1 },
  detect: findHits,
  detectAsPublished: findHitsAsPublished,
};
