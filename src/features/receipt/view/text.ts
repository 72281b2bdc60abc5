import { shortenDigest } from '../../../base/digest.ts';
import { plural } from '../../../base/excerpt.ts';
import { type ShownEntry, stepCostText } from '../../../render/conversation.ts';
import { shortPath } from '../../../render/figures.ts';
import { type StyledText, type TerminalPage, type Tone, withTone } from '../../../render/page.ts';
import { renderHints, renderSessionHeading } from '../../../render/sections.ts';
import type { Receipt } from '../compute/receipt.ts';
import type { WorkVerdict } from '../compute/verdict.ts';
import { foldConversation } from './conversation.ts';
import { renderScoreDetails, renderTotals } from './score-details.ts';

const LINE_NUMBER_WIDTH = 5;
const INDENT = ' '.repeat(LINE_NUMBER_WIDTH + 2);
const QUOTE_LEAD = `${INDENT}│ `;
const MAX_TEXT_LINES = 150;
const [FIRST_LINES, LAST_LINES] = [100, 30];

const VERDICT_TONES: Record<WorkVerdict['status'], Tone> = {
  good: 'good',
  unconfirmed: 'fair',
  fault: 'fair',
  bad: 'bad',
};

export interface ReceiptViewOptions {
  /** Shows every step and every line of a text. */
  verbose?: boolean;
  /** The command that corrects how a message was read. Null if it cannot be printed. */
  labelCommand?(messageId: string): string | null;
}

/** The verdict's text, with its answer highlighted. */
export function workVerdictText({ status, text }: WorkVerdict): StyledText[] {
  const end = text.indexOf(':') + 1;
  return [withTone(VERDICT_TONES[status], text.slice(0, end)), text.slice(end)];
}

function renderText(page: TerminalPage, text: string, verbose: boolean): void {
  const lines = text.split('\n');
  if (verbose || lines.length <= MAX_TEXT_LINES) {
    page.quote(text, QUOTE_LEAD);
    return;
  }
  page.quote(lines.slice(0, FIRST_LINES).join('\n'), QUOTE_LEAD);
  const count = plural(lines.length - FIRST_LINES - LAST_LINES, 'more line');
  page.paragraph(withTone('faint', `${count}; --verbose shows them`), INDENT);
  page.quote(lines.slice(-LAST_LINES).join('\n'), QUOTE_LEAD);
}

function renderEntry(page: TerminalPage, entry: ShownEntry, verbose: boolean): void {
  const lead = `${String(entry.line).padStart(LINE_NUMBER_WIDTH)}  `;
  switch (entry.kind) {
    case 'message':
      page.gap();
      page.paragraph(
        [withTone('strong', entry.speaker), withTone('faint', entry.missing ? `: ${entry.missing}` : '')],
        lead,
      );
      if (entry.text !== '') renderText(page, entry.text, verbose);
      if (entry.labels)
        page.paragraph([...entry.reading, withTone('faint', ` · id ${shortenDigest(entry.labels.id)}`)], INDENT);
      page.gap();
      break;
    case 'reply':
      page.paragraph(withTone('strong', 'Agent'), lead);
      renderText(page, entry.text, verbose);
      break;
    case 'step': {
      const aside = [entry.place, verbose && stepCostText(entry)].filter(Boolean).join(', ');
      const description = entry.description && `: ${entry.description}`;
      page.paragraph([`${entry.tool}, `, entry.status, withTone('faint', aside && ` (${aside})`), description], lead);
      if (entry.error) page.quote(entry.error, QUOTE_LEAD, 'bad');
      break;
    }
    case 'folded':
      if (verbose) for (const each of entry.entries) renderEntry(page, each, verbose);
      else page.paragraph(withTone('faint', entry.summary), lead);
      break;
    case 'finding':
      page.paragraph(
        [withTone('fair', entry.title), withTone('faint', ` (${entry.aside})`)],
        `${'!'.padStart(LINE_NUMBER_WIDTH)}  `,
      );
      page.paragraph(`${entry.text} ${entry.advice}`, INDENT);
      if (entry.subject !== '') page.quote(entry.subject, QUOTE_LEAD, 'faint');
      page.gap();
      break;
    case 'note':
      page.paragraph(withTone('fair', entry.text), INDENT);
  }
}

/** The verdict, then the conversation, then the arithmetic. */
export function renderReceipt(page: TerminalPage, receipt: Receipt, options: ReceiptViewOptions = {}): void {
  const { tasks, total_tasks } = receipt;
  const [only] = tasks.length === 1 ? tasks : [];
  renderSessionHeading(page, receipt);
  page.gap();
  if (only && total_tasks > 1) page.heading(`Task ${only.number} of ${total_tasks}`);
  page.paragraph(workVerdictText((only ?? receipt).verdict), '');
  page.paragraph(withTone('faint', `Line numbers refer to ${shortPath(receipt.source, page.terminal)}`), '');
  for (const task of tasks) {
    if (!only) {
      page.heading(`Task ${task.number} of ${total_tasks}`);
      page.paragraph(workVerdictText(task.verdict), '');
    }
    for (const entry of foldConversation(task, receipt)) renderEntry(page, entry, options.verbose ?? false);
  }
  const [complaint] = tasks
    .flatMap(({ user_signals }) => user_signals.filter((each) => each.pushback_weight && !each.labelled_by))
    .sort((a, b) => a.confidence - b.confidence);
  page.gap();
  if (complaint && options.labelCommand)
    renderHints(page, [
      {
        text: `If line ${complaint.line} was no complaint`,
        command: options.labelCommand(shortenDigest(complaint.id)),
      },
    ]);
  for (const task of tasks) {
    page.heading(only ? 'How the score adds up' : `How the score of task ${task.number} adds up`);
    renderScoreDetails(page, task, receipt);
  }
  if (only) return;
  page.heading('Session totals');
  renderTotals(page, receipt);
}
