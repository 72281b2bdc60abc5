import { ANTIPATTERNS, antipatternTitle } from '../../../antipatterns/registry.ts';
import { type Assertion, assertionId, describeAssertion, searchTargetsOf } from '../../../assertions/assertion.ts';
import { capitalise } from '../../../base/excerpt.ts';
import type { CorrectedCommand } from '../../../lessons/corrected-commands.ts';
import type { FailureTopic } from '../../../lessons/records.ts';
import type { Finding } from '../../../metrics/schema.ts';

/** The id of the custom rule that checks whether the agent follows a pattern's rule. */
export function customRuleIdForPattern(pattern: string): string {
  return `pattern-${pattern}`;
}

function badHabitTitle(id: string): string {
  return `Bad habit: ${antipatternTitle(id)}`;
}

/** An antipattern is shown under its present title, whichever one was stored with the entry. */
export function topicTitle({ antipattern, title }: FailureTopic): string {
  return antipattern ? badHabitTitle(antipattern) : title;
}

export function buildAntipatternTopic({ id }: Finding): FailureTopic {
  const builtin = ANTIPATTERNS.find((each) => each.id === id);
  const pattern = /^pattern-([0-9a-f]{8})$/.exec(id)?.[1];
  return {
    key: `antipattern ${id}`,
    title: badHabitTitle(id),
    rule: builtin?.rule ?? null,
    section: 'workflow',
    antipattern: id,
    ...(pattern && { pattern }),
  };
}

function commandTitleAndRule({ failed, worked, fault }: Omit<CorrectedCommand, 'line'>): [title: string, rule: string] {
  if (fault === 'unquoted_pattern')
    return [
      'Unquoted patterns fail in zsh',
      "The shell is zsh: quote any argument with `*` or `?` that is meant for the program, as in `--include='*.ts'`.",
    ];
  if (worked === '') return [`${failed} is not installed`, `Do not use \`${failed}\`: it is not installed here.`];
  const title = `${failed} fails; ${worked} works`;
  if (failed.startsWith(`${worked} -`))
    return [title, `Do not pass \`${failed.slice(worked.length + 1)}\` to \`${worked}\`: it has no such option here.`];
  return [
    title,
    `Run \`${worked}\`, not \`${failed}\`, which ${fault === 'not_found' ? 'is not found' : 'fails'} here.`,
  ];
}

export function buildCorrectedCommandTopic(command: Omit<CorrectedCommand, 'line'>): FailureTopic {
  const { failed, worked, fault } = command;
  const [title, rule] = commandTitleAndRule(command);
  const commands = fault === 'unquoted_pattern' ? {} : { commands: { failed, worked } };
  return { key: `command ${failed}\n${worked}`, title, rule, section: 'commands', ...commands };
}

function assertionRuleText(assertion: Assertion): string | null {
  const { command_passed, after, touched, not_touched, never } = assertion;
  if (command_passed)
    return `After your last edit${after ? ` of \`${after}\`` : ''}, run \`${command_passed}\` and see it pass.`;
  if (never) return searchTargetsOf(assertion).includes('output') ? null : `Write nothing that matches \`${never}\`.`;
  return touched ? `Update \`${touched}\` with every change.` : `Do not change \`${not_touched}\`.`;
}

export function buildAssertionTopic(assertion: Assertion & { name?: string }): FailureTopic {
  return {
    key: `assertion ${assertionId(assertion)}`,
    title: `Failed assertion: ${assertion.name ?? describeAssertion(assertion)}`,
    rule: assertionRuleText(assertion),
    section: assertion.command_passed ? 'testing' : 'workflow',
  };
}

/** A drift topic has no rule, because no instruction to the agent would fix it. */
export function buildDriftTopic(metric: string, title: string, group: string): FailureTopic {
  return {
    key: `drift ${metric} ${group}`,
    title: `Drift: ${capitalise(title)}, ${group}`,
    rule: null,
    section: 'workflow',
  };
}
