import { plural } from '../base/excerpt.ts';
import { matchesWildcard } from '../base/wildcard.ts';
import { normaliseFolder } from '../session/project.ts';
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

/** `git push` also fits `git push origin main`. */
function fitsCommand(pattern: string, step: TaskStep): boolean {
  return step.invocations.some(({ written, program, args }) =>
    [written, [program, ...args].join(' ')].some(
      (line) => matchesWildcard(pattern, line) || matchesWildcard(`${pattern} *`, line),
    ),
  );
}

/** `dist/*` fits at any depth, since logs hold absolute paths. */
function fitsPath(pattern: string, step: TaskStep): boolean {
  const paths = [...step.paths.map(normaliseFolder), ...step.changes.map(({ path }) => path)];
  return paths.some((path) => matchesWildcard(pattern, path) || matchesWildcard(`*/${pattern}`, path));
}

function fits({ tool, command, path }: CustomRule, step: TaskStep): boolean {
  return (
    (tool === undefined || tool === step.toolKind || matchesWildcard(tool, step.tool)) &&
    (command === undefined || fitsCommand(command, step)) &&
    (path === undefined || fitsPath(path, step))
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
