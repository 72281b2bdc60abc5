import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { durationText, percentText, tokenCountText } from '../../../analysis/value-text.ts';
import { formatLocalDate } from '../../../analysis/window.ts';
import { formatCountOutOf, plural, truncate } from '../../../base/excerpt.ts';
import { rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { scopeLabels } from '../../../render/scope.ts';
import { actionText, renderFootnotes, renderHints } from '../../../render/sections.ts';
import type { FrictionByOwner } from '../compute/friction.ts';
import type { Friction } from '../friction.ts';

export const NO_VENTS_TEXT: StyledText[] = actionText({
  text: 'No vents, in which an agent reports an obstacle.',
  command: 'obs agent vent --help',
});

const MAX_RECURRING_VENTS_SHOWN = 8;
const MAX_LATEST_VENTS_SHOWN = 3;
const MAX_SHOWN_MESSAGE_LENGTH = 160;
const NO_OWNER_LABEL = 'no owner';

export function bottleneckText({ bottleneck, owners, total_vents }: FrictionByOwner): string {
  const totals = owners.find(({ owner }) => owner === bottleneck);
  return bottleneck && totals
    ? `The bottleneck is ${bottleneck}, with ${formatCountOutOf(totals.vents, total_vents)} ${total_vents === 1 ? 'vent' : 'vents'}.`
    : `${plural(total_vents, 'vent')}, and no one owner stands out.`;
}

export function ventsByOwnerText({ owners }: FrictionByOwner): string {
  return owners.map(({ owner, vents }) => `${owner ?? NO_OWNER_LABEL} ${vents}`).join(', ');
}

function renderVents(page: TerminalPage, friction: Friction, commands: SuggestedCommands): void {
  const { owners, recurring, vents } = friction;
  page.paragraph(bottleneckText(friction), '');
  page.table(
    [{ title: 'Owner' }, ...['Vents', 'Share', 'Tasks', 'Tokens', 'Time'].map(rightAlignedColumn)],
    owners.map((each) => [
      each.owner ?? NO_OWNER_LABEL,
      `${each.vents}`,
      percentText(each.share ?? 0),
      `${each.tasks}`,
      tokenCountText(each.tokens),
      durationText(each.seconds),
    ]),
  );
  if (recurring.length === 0) {
    page.heading('Nothing recurs yet. The latest:');
    for (const { at, owner, message } of vents.slice(-MAX_LATEST_VENTS_SHOWN).reverse())
      page.paragraph(
        `${formatLocalDate(Date.parse(at))} (${owner ?? NO_OWNER_LABEL}) ${truncate(message, MAX_SHOWN_MESSAGE_LENGTH)}`,
        '  - ',
      );
    return;
  }
  page.heading('Recurring');
  for (const { pattern, count, owner, message, last_seen, state, tasks, tokens, seconds } of recurring.slice(
    0,
    MAX_RECURRING_VENTS_SHOWN,
  )) {
    const cost = tasks > 0 && `${plural(tasks, 'task')}: ${tokenCountText(tokens)} tokens, ${durationText(seconds)}`;
    const facts = [
      pattern,
      owner ?? NO_OWNER_LABEL,
      state !== 'candidate' && state,
      `last ${formatLocalDate(Date.parse(last_seen))}`,
      cost,
    ];
    page.paragraph(truncate(message, MAX_SHOWN_MESSAGE_LENGTH), `${count}× `.padStart(6));
    page.paragraph(withTone('faint', facts.filter(Boolean).join(' · ')), '      ');
  }
  if (recurring.length > MAX_RECURRING_VENTS_SHOWN)
    page.paragraph(`${recurring.length - MAX_RECURRING_VENTS_SHOWN} more in --json`);
  renderHints(page, [
    { text: 'The vents of the first', command: commands.report(`failures show ${recurring[0]?.pattern}`) },
  ]);
}

export function renderFriction(page: TerminalPage, friction: Friction, commands: SuggestedCommands): void {
  const { total_vents, total_tasks, unvented, notes } = friction;
  page.heading('Friction', `· ${scopeLabels(friction).join(' · ')}`);
  if (total_vents > 0) renderVents(page, friction, commands);
  else page.paragraph(NO_VENTS_TEXT, '');
  if (unvented.tasks > 0) {
    page.gap();
    page.paragraph(
      `${formatCountOutOf(unvented.tasks, total_tasks)} tasks failed or met an outage with no vent (${tokenCountText(unvented.tokens)} tokens, ${durationText(unvented.seconds)}).`,
      '',
    );
    renderHints(page, [{ text: 'What recurs in the logs', command: commands.report('failures list') }]);
  }
  const hasCosts = friction.owners.some(({ tasks }) => tasks > 0);
  renderFootnotes(page, [
    ...(hasCosts ? ['Tokens and time cover the whole tasks; only part of that was lost to friction.'] : []),
    ...notes,
  ]);
}
