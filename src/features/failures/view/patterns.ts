import { UNKNOWN } from '../../../analysis/value-text.ts';
import { localDate } from '../../../analysis/window.ts';
import { shortDigest } from '../../../base/digest.ts';
import { plural } from '../../../base/excerpt.ts';
import type { Decision } from '../../../lessons/records.ts';
import { localTime, location, shortPath } from '../../../render/figures.ts';
import {
  clip,
  type Page,
  type PageWriter,
  rightAligned,
  type Text,
  type Tone,
  withTone,
} from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { footnotes } from '../../../render/sections.ts';
import type { EntrySummary, Pattern, State } from '../compute/patterns.ts';
import type { FailureList, FoundEntry, PatternDetails, SearchResult } from '../list.ts';
import type { PatternSummary } from '../report-failures.ts';

const TONES: Record<State, Tone> = {
  reopened: 'bad',
  recurring: 'bad',
  confirmed: 'fair',
  candidate: 'faint',
  watching: 'fair',
  resolved: 'good',
  dismissed: 'faint',
};
const MAX_LISTED = 40;
const MAX_IN_SUMMARY = 5;
const MAX_OCCURRENCES = 25;
const INDENT = '    ';

export function stateText(state: State): Text {
  return withTone(TONES[state], state);
}

export function dayOf(time: string | null): string {
  return time === null ? UNKNOWN : localDate(Date.parse(time));
}

export function renderLocation(page: Page, { file, line }: Pick<EntrySummary, 'file' | 'line'>): void {
  if (file !== null && line !== null)
    page.paragraph(withTone('faint', location(file, line, page.terminal, INDENT.length)), INDENT);
}

export function renderEntry(page: Page, entry: EntrySummary, text: string = entry.text): void {
  const facts = [dayOf(entry.at), entry.source, entry.severity, entry.project].filter(Boolean).join(' · ');
  page.paragraph([shortDigest(entry.id), withTone('faint', `  ${facts}`)]);
  if (text !== '') page.paragraph(text, INDENT);
  if (entry.cause !== null) page.paragraph(`Cause: ${entry.cause}`, INDENT);
  renderLocation(page, entry);
}

function renderRow(page: Page, pattern: Pattern): void {
  const { id, state, title, count, sessions, last_seen, kind, watch, occurrences } = pattern;
  const lead = ' '.repeat(12);
  page.paragraph([withTone('strong', title || UNKNOWN), withTone('faint', kind ? ` (${kind})` : '')], `  ${id}  `);
  const facts = [`${plural(count, 'task')} in ${plural(sessions, 'session')}`, `last ${dayOf(last_seen)}`];
  page.paragraph([stateText(state), withTone('faint', ` · ${facts.join(' · ')}`)], lead);
  const quote = watch?.evidence ?? (occurrences.at(-1)?.quote && `> ${occurrences.at(-1)?.quote}`);
  if (quote) page.paragraph(watch ? quote : withTone('faint', clip(quote, page.terminal.columns - lead.length)), lead);
}

export function renderFailureList(page: Page, list: FailureList, state: State | undefined): void {
  const shown = list.patterns.filter((pattern) => state === 'dismissed' || pattern.state !== 'dismissed');
  if (list.total_entries === 0 && !renderReportHeader(page, 'Failure patterns', list)) return;
  if (list.total_entries > 0) page.heading('Failure patterns', `· ${plural(list.total_entries, 'entry')}`);
  page.gap();
  if (shown.length === 0)
    page.paragraph(
      state ? `No pattern is ${state}.` : 'None yet: a pattern needs the same lesson in two sessions.',
      '',
    );
  for (const pattern of shown.slice(0, MAX_LISTED)) renderRow(page, pattern);
  const has = (...states: State[]): boolean => shown.some((pattern) => states.includes(pattern.state));
  const dismissed = list.patterns.length - shown.length;
  const hints = [
    shown.length > MAX_LISTED && `These are the first ${MAX_LISTED} of ${shown.length}; see --state and --json.`,
    dismissed > 0 && `${dismissed} dismissed: obs failures list --state dismissed`,
    shown.length > 0 && 'The evidence: obs failures show <id>',
    has('candidate') && 'Is a candidate a real lesson? obs failures confirm <id>, or dismiss <id>',
    has('recurring', 'confirmed', 'reopened') && 'Draft rules: obs suggest',
    list.ungrouped_entries > 0 &&
      `${list.ungrouped_entries} in no pattern; a model finds more: --llm, or obs failures skill --help`,
  ];
  footnotes(page, [...list.notes, ...hints.filter((hint) => hint !== false)]);
}

function decisionText(each: Decision): string | null {
  switch (each.verb) {
    case 'fix':
      return `fix${each.rule ? `: ${each.rule}` : ''}`;
    case 'merge':
      return `${each.pattern} merged into ${each.into}${each.by === 'obs' ? ' by obs' : ''}`;
    case 'unmerge':
      return 'split off again';
    case 'name':
      return each.by === 'model' ? 'stated by a model' : 'split off';
    case 'undo':
      return each.replaced ? null : 'fix undone';
    case 'review':
      return `rule reviewed by ${each.model}`;
    default:
      return `${each.verb}ed`;
  }
}

export function renderPattern(page: Page, pattern: PatternDetails): void {
  const { id, title, state, kind, count, sessions, severity, projects, watch, occurrences, history } = pattern;
  page.heading(title, `· ${id}`);
  const facts = [
    `${plural(count, 'task')} in ${plural(sessions, 'session')}`,
    `severity ${severity}`,
    kind,
    projects.join(', '),
  ];
  page.paragraph([stateText(state), ` · ${facts.filter(Boolean).join(' · ')}`], '');
  if (watch) {
    const { since, cause, rule, commit, file, projects: fixedProjects } = watch.fix;
    const rows = {
      Cause: cause,
      Rule: rule,
      File: file && shortPath(file, page.terminal),
      Commit: commit,
      Projects: fixedProjects?.join(', '),
      Result: watch.evidence,
    };
    page.heading('Fix', `since ${localTime(since)}`);
    page.table(
      [{}, { share: 1, wrap: true }],
      Object.entries(rows).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
  }
  page.heading('Occurrences', count > MAX_OCCURRENCES ? `(the newest ${MAX_OCCURRENCES}; --json has all)` : '');
  for (const each of occurrences.slice(-MAX_OCCURRENCES)) {
    renderEntry(page, each, clip(each.quote, 3 * page.terminal.columns));
    if (each.repeats.length > 0)
      page.paragraph(
        withTone('faint', `Again in that task: ${each.repeats.map((again) => shortDigest(again.id)).join(', ')}`),
        INDENT,
      );
  }
  const replaced = new Set(history.map((each) => each.verb === 'undo' && each.replaced && each.fix));
  const events = history.flatMap((each) => {
    const text = replaced.has(each.id) ? null : decisionText(each);
    return text === null ? [] : [[localTime(each.at), text]];
  });
  if (events.length === 0) return;
  page.heading('History');
  page.table([{}, { share: 1, wrap: true }], events);
}

export function renderEntryWithPatterns(page: Page, entry: FoundEntry): void {
  renderEntry(page, entry);
  for (const { id, title, state } of entry.patterns)
    page.paragraph([withTone('faint', `In ${id}, `), stateText(state), withTone('faint', `: ${title}`)], INDENT);
}

export function renderSearch(page: Page, { query, total_matches, entries, notes }: SearchResult): void {
  if (total_matches === 0)
    page.paragraph(query === '' ? 'No entries.' : `No entry has all of these words: ${query}`, '');
  for (const entry of entries) {
    renderEntryWithPatterns(page, entry);
    page.gap();
  }
  footnotes(page, [
    ...notes,
    ...(total_matches > entries.length
      ? [`The newest ${entries.length} of ${total_matches}; --limit sets how many.`]
      : []),
  ]);
}

export function renderUpdatedPatterns(page: Page, patterns: Pattern[]): void {
  for (const pattern of patterns) renderRow(page, pattern);
  footnotes(page, patterns.some(({ state }) => state === 'confirmed') ? ['Draft its rule: obs suggest'] : []);
}

/** The failure patterns section of `obs score` and the health report. */
export function renderPatternSummaries(page: PageWriter, patterns: PatternSummary[], countTitle: string): void {
  if (patterns.length === 0) return;
  page.heading('Failure patterns', '(obs failures show <id>; obs suggest drafts rules)');
  page.table(
    [
      { name: 'Id' },
      { name: 'State' },
      rightAligned(countTitle),
      rightAligned('In all'),
      { name: 'Lesson', share: 1, wrap: true },
    ],
    patterns
      .slice(0, MAX_IN_SUMMARY)
      .map(({ id, state, count, count_here, title, evidence }) => [
        id,
        stateText(state),
        String(count_here),
        String(count),
        evidence ? `${title} (${evidence})` : title,
      ]),
  );
  if (patterns.length > MAX_IN_SUMMARY)
    page.paragraph(withTone('faint', `${patterns.length - MAX_IN_SUMMARY} more: obs failures list`));
}
