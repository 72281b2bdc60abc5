import type { Invocation } from '../session/invocation.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';

type GenericGrepOptions = { limit: number; preferred_tool: string };

const PASS_THROUGH_PROGRAM_REGEX = /^(?:cd|[ef]?grep|sort|uniq|head|echo)$/;

function isRecursiveGrep({ program, args }: Invocation): boolean {
  return /^[ef]?grep$/.test(program) && args.some((arg) => arg === '--recursive' || /^-[a-zA-Z]{0,8}[rR]/.test(arg));
}

function listsFilesOnly(invocation: Invocation): boolean {
  return isRecursiveGrep(invocation) && invocation.args.some((arg) => /^-[a-zA-Z]{0,8}[lLc]/.test(arg));
}

function recursiveGrepSteps(task: Task): TaskStep[] {
  return task.steps.filter((step) => step.status !== 'rejected' && step.invocations.some(isRecursiveGrep));
}

function hitIfAnySteps(uses: TaskStep[], message: string): Hit[] {
  return hitOverLimit(uses, 0, uses[0]?.description ?? '', message);
}

function findHits(task: Task, { limit, preferred_tool }: GenericGrepOptions): Hit[] {
  const uses = recursiveGrepSteps(task);
  if (preferred_tool !== '')
    return hitIfAnySteps(uses, `recursive grep was used where the project prefers ${preferred_tool}`);
  return uses
    .filter((step) => step.outputLines > limit && !step.invocations.some(listsFilesOnly))
    .filter((step) => step.invocations.every(({ program }) => PASS_THROUGH_PROGRAM_REGEX.test(program)))
    .map((step) => ({
      message: `a recursive grep put ${step.outputLines} lines into the context`,
      subject: step.description,
      evidence: [step],
      actual: step.outputLines,
      limit,
    }));
}

export const genericGrep: Antipattern<GenericGrepOptions> = {
  id: 'generic_grep',
  title: 'searched too widely',
  advice: 'Tell the agent to narrow a search by folder and file type, and to list files (-l) before it prints lines.',
  rule: 'Narrow a search by folder and file type, and list the files that match before you print their lines.',
  defaults: { limit: 200, preferred_tool: '' },
  detect: findHits,
  detectAsPublished: (task: Task): Hit[] => hitIfAnySteps(recursiveGrepSteps(task), 'recursive grep was used'),
};
