import { plural } from '../base/excerpt.ts';
import { matchesWildcard } from '../base/wildcard.ts';
import { matchesCommand, matchesPath, mayMatchCommand } from '../session/patterns.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';

/** A user's own rule. A step matches when it fits every pattern that is given. */
export interface CustomRule {
  id: string;
  tool?: string;
  command?: string;
  path?: string;
  limit: number;
  advice: string;
}

type StepPatterns = Pick<CustomRule, 'tool' | 'command' | 'path'>;

function matchesTool(tool: string | undefined, step: TaskStep): boolean {
  return tool === undefined || tool === step.toolKind || matchesWildcard(tool.toLowerCase(), step.tool.toLowerCase());
}

/** Whether a step whose command was not parsed in full could fit the rule, where the rest of it does not. */
export function mayMatchUnparsed(rule: StepPatterns, step: TaskStep): boolean {
  const { tool, command } = rule;
  return (
    matchesTool(tool, step) &&
    !matchesStep(rule, step) &&
    (command === undefined || mayMatchCommand(command, step.command ?? ''))
  );
}

/** A folder covers what is in it. A step does not say where its repository starts, so a leading slash fits at any depth. */
function matchesPathOrFolder(path: string, pattern: string): boolean {
  const inner = pattern.replace(/^\.?\/|\/$/g, '');
  return matchesPath(inner, path) || matchesPath(`${inner}/*`, path);
}

function matchesStep({ tool, command, path }: StepPatterns, step: TaskStep): boolean {
  return (
    matchesTool(tool, step) &&
    (command === undefined || step.invocations.some((invocation) => matchesCommand(command, invocation))) &&
    (path === undefined ||
      [...step.paths, ...step.changes.map((change) => change.path)].some((each) => matchesPathOrFolder(each, path)))
  );
}

export function customAntipattern(rule: CustomRule): Antipattern {
  const find = (task: Task): Hit[] => {
    const evidence = task.steps.filter((step) => matchesStep(rule, step));
    const message = `${plural(evidence.length, 'step')} matched this rule`;
    return hitOverLimit(evidence, rule.limit, evidence[0]?.description ?? '', message);
  };
  return { id: rule.id, title: rule.id, advice: rule.advice, defaults: {}, precise: find, literal: find };
}
