import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { SHORT_ID_LENGTH, shortenDigest } from '../../../base/digest.ts';
import { formatCountOutOf, plural } from '../../../base/excerpt.ts';
import { clippedFileAndLine, formatLocalDateTime } from '../../../render/figures.ts';
import { clipToWidth, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderFootnotes, renderHints } from '../../../render/sections.ts';
import { nearestExemplarText, signalVerdictText } from '../../../render/verdict.ts';
import type { ClassifiedMessage } from '../compute/messages.ts';
import type { ListedMessage, SignalList } from '../list-signals.ts';

const INDENT = ' '.repeat(SHORT_ID_LENGTH + 2);

function dateAndProject({ task_started_at, project }: ClassifiedMessage): StyledText {
  return withTone(
    'faint',
    ` · ${[formatLocalDateTime(task_started_at).slice(0, 10), project].filter(Boolean).join(' · ')}`,
  );
}

function boundaryText({ boundary, boundary_is_labelled }: ClassifiedMessage): string {
  if (boundary_is_labelled)
    return boundary === 'opens' ? ' · starts a task (your label)' : ' · continues its task (your label)';
  return boundary === 'opens' ? ' · starts a task' : '';
}

function renderMessage(page: TerminalPage, message: ListedMessage): void {
  const width = page.terminal.columns - INDENT.length;
  page.gap();
  page.paragraph(
    [...signalVerdictText(message), boundaryText(message), dateAndProject(message)],
    `${shortenDigest(message.id)}  `,
  );
  if (message.text !== '') page.paragraph(clipToWidth(`> ${message.text}`, 2 * width - 20), INDENT);
  if (message.nearest_exemplar) page.paragraph(nearestExemplarText(message.nearest_exemplar, width), INDENT);
  page.paragraph(
    withTone('faint', clippedFileAndLine(message.source, message.line, page.terminal, INDENT.length)),
    INDENT,
  );
}

export function renderSignalList(
  page: TerminalPage,
  list: SignalList,
  order: string,
  commands: SuggestedCommands,
): void {
  const { messages, matching_messages: matching, total_messages: all } = list;
  if (all === 0) page.paragraph("No messages found. Only messages that follow an agent's reply affect a score.", '');
  else if (matching === 0) page.paragraph(`None of ${plural(all, 'message')} fits these filters.`, '');
  else {
    const of = matching < all ? ` that fit, out of ${all.toLocaleString('en-US')}` : '';
    page.heading('Messages', `· ${formatCountOutOf(messages.length, matching)}${of} · ${order}`);
  }
  for (const message of messages) renderMessage(page, message);
  if (list.wordings.length > 0) {
    page.heading('Wordings that you labelled');
    page.table(
      [{}, { share: 1, wrap: true }],
      list.wordings.map(({ signal, text }) => [signal, text]),
    );
  }
  renderFootnotes(page, list.notes);
  const [first] = messages;
  if (!first) return;
  const label = `signals label ${shortenDigest(first.id)} ${first.signal}${commands.hasPaths ? ' --from' : ''}`;
  page.gap();
  renderHints(page, [
    {
      text: 'To confirm the first, or correct it by naming another signal',
      command: commands.plain(label, commands.choice.paths),
    },
  ]);
}

/** Shows one message in full, for the user to label. */
export function renderMessageToLabel(page: TerminalPage, message: ClassifiedMessage, position: string): void {
  page.heading(position, `· ${shortenDigest(message.id)}`);
  if (message.previous_reply !== '') page.paragraph(withTone('faint', message.previous_reply), '  agent  ');
  page.paragraph(withTone('strong', message.text), '  you    ');
  page.paragraph([...signalVerdictText(message), dateAndProject(message)], '  signal ');
}
