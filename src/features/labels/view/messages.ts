import { SHORT_ID_LENGTH, shortDigest } from '../../../base/digest.ts';
import { outOf, plural } from '../../../base/excerpt.ts';
import { localTime, location } from '../../../render/figures.ts';
import { clip, type Page, type Text, withTone } from '../../../render/page.ts';
import { footnotes } from '../../../render/sections.ts';
import { nearestExemplarText, verdictText } from '../../../render/verdict.ts';
import type { MessageEntry } from '../compute/messages.ts';
import type { ListedMessage, SignalList } from '../list-signals.ts';

const INDENT = ' '.repeat(SHORT_ID_LENGTH + 2);

function dateAndProject({ task_started_at, project }: MessageEntry): Text {
  return withTone('faint', ` · ${[localTime(task_started_at).slice(0, 10), project].filter(Boolean).join(' · ')}`);
}

function renderMessage(page: Page, message: ListedMessage): void {
  const width = page.terminal.columns - INDENT.length;
  page.gap();
  page.paragraph([...verdictText(message), dateAndProject(message)], `${shortDigest(message.id)}  `);
  if (message.text !== '') page.paragraph(clip(`> ${message.text}`, 2 * width - 20), INDENT);
  if (message.nearest_exemplar) page.paragraph(nearestExemplarText(message.nearest_exemplar, width), INDENT);
  page.paragraph(withTone('faint', location(message.source, message.line, page.terminal, INDENT.length)), INDENT);
}

export function renderSignalList(page: Page, list: SignalList, order: string): void {
  const { messages, matching_messages: matching, total_messages: all } = list;
  if (all === 0) page.paragraph("No messages found. Only messages that follow an agent's reply affect a score.", '');
  else if (matching === 0) page.paragraph(`None of ${plural(all, 'message')} fits these filters.`, '');
  else {
    const of = matching < all ? ` that fit, out of ${all.toLocaleString('en-US')}` : '';
    page.heading('Messages', `· ${outOf(messages.length, matching)}${of} · ${order}`);
  }
  for (const message of messages) renderMessage(page, message);
  if (list.wordings.length > 0) {
    page.heading('Wordings that you labelled');
    page.table(
      [{}, { share: 1, wrap: true }],
      list.wordings.map(({ signal, text }) => [signal, text]),
    );
  }
  const hint = messages.length > 0 ? ['To correct one: obs signals label <id> <signal>'] : [];
  footnotes(page, [...list.notes, ...hint]);
}

/** Shows one message in full, for the user to label. */
export function renderQuestion(page: Page, message: MessageEntry, position: string): void {
  page.heading(position, `· ${shortDigest(message.id)}`);
  if (message.previous_reply !== '') page.paragraph(withTone('faint', message.previous_reply), '  agent  ');
  page.paragraph(withTone('strong', message.text), '  you    ');
  page.paragraph([...verdictText(message), dateAndProject(message)], '  signal ');
}
