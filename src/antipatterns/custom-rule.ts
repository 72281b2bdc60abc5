import { plural } from '../base/excerpt.ts';
import { matchesWildcard } from '../base/wildcard.ts';
import { fitsCommand, fitsPath, mayFitCommand } from '../session/patterns.ts';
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

type Patterns = Pick<CustomRule, 'tool' | 'command' | 'path'>;

function fitsTool(tool: string | undefined, step: TaskStep): boolean {
  return tool === undefined || tool === step.toolKind || matchesWildcard(tool.toLowerCase(), step.tool.toLowerCase());
}

/** Whether a step whose command was not parsed in full could fit the rule, where the rest of it does not. */
export function mayFitUnparsed(rule: Patterns, step: TaskStep): boolean {
  const { tool, command } = rule;
  return (
    fitsTool(tool, step) && !fits(rule, step) && (command === undefined || mayFitCommand(command, step.command ?? ''))
  );
}

/** A folder covers what is in it. A step does not say where its repository starts, so a leading slash fits at any depth. */
function isCovered(path: string, pattern: string): boolean {
  const inner = pattern.replace(/^\.?\/|\/$/g, '');
  return fitsPath(inner, path) || fitsPath(`${inner}/*`, path);
}

function fits({ tool, command, path }: Patterns, step: TaskStep): boolean {
  return (
    fitsTool(tool, step) &&
    (command === undefined || step.invocations.some((invocation) => fitsCommand(command, invocation))) &&
    (path === undefined ||
      [...step.paths, ...step.changes.map((change) => change.path)].some((each) => isCovered(each, path)))
  );
}

export function customAntipattern(rule: CustomRule): Antipattern {
  const find = (task: Task): Hit[] => {
    const evidence = task.steps.filter((step) => fits(rule, step));
    const message = `${plural(evidence.length, 'step')} matched this rule`;
    return hitOverLimit(evidence, rule.limit, evidence[0]?.description ?? '', message);
  };
  return { id: rule.id, title: rule.id, advice: rule.advice, defaults: {}, precise: find, literal: find };
}
