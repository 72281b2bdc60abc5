import { plural } from '../../base/excerpt.ts';
import { shortPath } from '../../render/figures.ts';
import { clipToWidth, type TerminalPage, withTone } from '../../render/page.ts';
import { renderDiff, renderFootnotes } from '../../render/sections.ts';
import { patternStateText, renderFileAndLine } from '../failures/view.ts';
import type { RuleApplyResult, RuleUndoResult } from './apply-rules.ts';
import type { PolicyGuard } from './compute/policy-guard.ts';
import type { Suggestion } from './compute/suggestion.ts';
import type { RulesPlan, Suggestions } from './suggest.ts';

const INDENT = '    ';
const RELATION_LABELS = { same: 'Already says it', conflict: 'May conflict', overlap: 'Overlaps' };

function notAddedExplanation({ status, pattern }: Suggestion): string | null {
  const reword = `obs suggest --apply --pattern ${pattern} --rule "…"`;
  return {
    new: null,
    needs_wording: `None of your messages works as a rule on its own. Write one yourself: ${reword}`,
    already_in_file: `Not added: the file has this rule. To watch whether it holds: obs failures fix ${pattern} --cause "…"`,
    did_not_hold: `The file has this rule, and it did not hold. Try a more specific one: ${reword}`,
  }[status];
}

function guardHintText({ custom_rules: [custom], guards: [guard] }: PolicyGuard): string {
  return `Can be checked: --guard adds a policy guard, so that obs check fails on ${custom ? `\`${custom.command}\`` : guard?.rule}.`;
}

function renderSuggestion(page: TerminalPage, suggestion: Suggestion): void {
  const { pattern, state, rule, title, reason, quotes, related, guard, review } = suggestion;
  const width = page.terminal.columns - INDENT.length;
  page.gap();
  page.paragraph(withTone('strong', rule || title || 'A rule in your own words; --text shows it'), '');
  page.paragraph([withTone('faint', `${pattern}, `), patternStateText(state), `. ${reason}`]);
  for (const quote of quotes) {
    if (quote.quote !== '') page.paragraph(clipToWidth(`> ${quote.quote}`, width), INDENT);
    renderFileAndLine(page, quote);
  }
  for (const { relation, line, text } of related)
    page.paragraph([
      withTone(relation === 'conflict' ? 'bad' : 'fair', `${RELATION_LABELS[relation]}, line ${line}: `),
      clipToWidth(text, 2 * width),
    ]);
  if (review?.risks.length === 0) page.paragraph(`${review.model} sees nothing that it could break.`);
  for (const risk of review?.risks ?? []) page.paragraph([withTone('fair', `${review?.model} warns: `), risk]);
  if (guard) page.paragraph(guardHintText(guard));
  const status = notAddedExplanation(suggestion);
  if (status) page.paragraph(withTone('fair', status));
}

function rulesFilePathText(page: TerminalPage, { file, links_to }: Pick<RulesPlan, 'file' | 'links_to'>): string {
  return (
    shortPath(file, page.terminal) + (links_to === null ? '' : ` (a link to ${shortPath(links_to, page.terminal)})`)
  );
}

export function renderPlan(page: TerminalPage, plan: Suggestions): void {
  const { suggestions, diff, projects, candidates, notes } = plan;
  page.heading(
    `Rules for ${rulesFilePathText(page, plan)}`,
    projects ? `· project ${projects.join(', ')}` : '· from all projects',
  );
  if (suggestions.length === 0) {
    page.gap();
    page.paragraph('None to suggest: a rule needs a pattern that is recurring, or that you have confirmed.', '');
  }
  for (const suggestion of suggestions) renderSuggestion(page, suggestion);
  if (diff !== '') renderDiff(page, diff);
  const waiting = `${plural(candidates, 'candidate')} would get a rule once confirmed: obs failures list`;
  renderFootnotes(page, [...notes, ...(candidates > 0 ? [waiting] : [])]);
}

export function renderApplyResult(page: TerminalPage, result: RuleApplyResult): void {
  const { applied, guard_file, commit_message, watch_days } = result;
  page.gap();
  if (applied.length === 0) page.paragraph('No rule was added.', '');
  else
    page.paragraph(
      `Added ${plural(applied.length, 'rule')} to ${rulesFilePathText(page, result)}. The watch runs for ${plural(watch_days, 'day')}.`,
      '',
    );
  if (guard_file !== null) page.paragraph(`The guards are in ${shortPath(guard_file, page.terminal)}.`, '');
  if (commit_message === null) return;
  page.heading('A commit message');
  page.gap();
  for (const line of commit_message.split('\n')) page.line([line]);
  renderFootnotes(page, [
    `Record the commit: obs failures fix ${applied[0]} --commit HEAD`,
    'Remove the rules again: obs suggest --undo',
  ]);
}

export function renderUndoResult(page: TerminalPage, { undone }: RuleUndoResult): void {
  for (const { pattern, rule, file, removed } of undone) {
    const path = shortPath(file, page.terminal);
    page.paragraph(
      removed ? `Removed from ${path}: ${rule}` : `${path} no longer has this line, and was left alone: ${rule}`,
      '',
    );
    page.paragraph(withTone('faint', `${pattern} is no longer watched.`));
  }
}
