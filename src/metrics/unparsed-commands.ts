import { mayMatchUnparsed } from '../antipatterns/custom-rule.ts';
import { asNonEmptyString, asObjects, asText } from '../base/json.ts';
import { findUnparsedCause } from '../session/unparsed.ts';
import type { Task } from '../tasks/task.ts';
import type { Scorer, TaskMetrics } from './schema.ts';

/** Lists the commands that were not fully parsed, each with the custom rules that it may have broken undetected. */
export function buildUnparsedCommandsField({ steps }: Task, { rules }: Scorer): Pick<TaskMetrics, 'unparsed_commands'> {
  const commands = steps.flatMap((step) => {
    const cause = findUnparsedCause(step);
    if (cause === null) return [];
    const custom_rules = asObjects(rules.custom_rules)
      .filter((rule) => {
        const [tool, command, path] = [rule.tool, rule.command, rule.path].map(
          (each) => asNonEmptyString(each) ?? undefined,
        );
        return mayMatchUnparsed({ tool, command, path }, step);
      })
      .map(({ id }) => asText(id));
    return { cause, line: step.line, ...(step.log !== null && { log: step.log }), custom_rules };
  });
  return commands.length > 0 ? { unparsed_commands: commands } : {};
}
