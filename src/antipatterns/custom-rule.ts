import { plural } from '../base/excerpt.ts';
import { matchesWildcard } from '../base/wildcard.ts';
import { matchesCommand, matchesPath, mayMatchCommand } from '../session/patterns.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';

/** A user-defined rule. A step must match every pattern that is set. */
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

/** True if the parsed part of the step does not match the rule, but its unparsed part might. */
export function mayMatchUnparsed(rule: StepPatterns, step: TaskStep): boolean {
  const { tool, command } = rule;
  return (
    matchesTool(tool, step) &&
    !matchesStep(rule, step) &&
    (command === undefined || mayMatchCommand(command, step.command ?? ''))
  );
}

/**
 * A folder pattern matches the files inside it. Steps do not record the repository root, so a pattern with a leading
 * slash matches at any depth.
 */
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

export function createCustomAntipattern(rule: CustomRule): Antipattern {
  const find = (task: Task): Hit[] => {
    const evidence = task.steps.filter((step) => matchesStep(rule, step));
    const message = `${plural(evidence.length, 'step')} matched this rule`;
    return hitOverLimit(evidence, rule.limit, evidence[0]?.description ?? '', message);
  };
  return { id: rule.id, title: rule.id, advice: rule.advice, defaults: {}, detect: find, detectAsPublished: find };
}
