import { localDate } from '../analysis/window.ts';
import { plural } from '../base/excerpt.ts';
import type { History } from '../failures/history.ts';
import type { Grounded, Occurrence, Pattern } from '../failures/patterns.ts';
import type { Section } from '../lessons/kinds.ts';
import { LONGEST_SENTENCE } from '../lessons/own-sentences.ts';
import type { Source } from '../lessons/records.ts';
import type { PolicyGuard } from './policy-guard.ts';
import type { RelatedRule } from './related-rules.ts';

export interface Suggestion extends Pick<Pattern, 'title' | 'state' | 'count'> {
  pattern: string;
  /** Only a `new` rule is added. `did_not_hold`: it was adopted, and the failure came back. */
  status: 'new' | 'already_in_file' | 'needs_wording' | 'did_not_hold';
  rule: string | null;
  section: Section;
  reason: string;
  quotes: Pick<Occurrence, 'id' | 'quote' | 'session_id' | 'file' | 'line'>[];
  entries: string[];
  related: RelatedRule[];
  guard: PolicyGuard | null;
  /** What a model thinks that the rule could break. */
  review: { model: string; risks: string[] } | null;
}

const MOST_ANTIPATTERNS = 3;
const FEWEST_FOR_AN_ANTIPATTERN = 3;
const MOST_QUOTES = 3;

const EVIDENCE: Record<Source, string> = {
  pushback: 'you corrected the agent',
  instruction: 'you restated it',
  antipattern: 'the trace shows it',
  command: 'the agent had to correct the command',
  rating: 'you gave a low rating for it',
  reflection: 'the agent noted it',
  drift: 'an alert was raised',
  assertion: 'the assertion failed',
  vent: 'the agent vented about it',
};

/** The patterns that call for a rule in a file that reaches these projects; with null, all. One incident never does. */
export function deservingRules(patterns: Grounded[], history: History, projects: string[] | null): Grounded[] {
  const wanted = patterns.filter(({ pattern, isListed }) => {
    const isHere =
      projects === null || pattern.projects.length === 0 || pattern.projects.some((name) => projects.includes(name));
    if (!isListed || !isHere || pattern.count < 2 || pattern.state === 'dismissed') return false;
    const reaches = (fixed: string[] | null): boolean =>
      !fixed || !projects || fixed.some((name) => projects.includes(name));
    return pattern.state === 'reopened' || !history.fixes(pattern.id).some((fix) => reaches(fix.projects));
  });
  const top = wanted
    .filter(({ topic, pattern }) => topic?.antipattern && pattern.count >= FEWEST_FOR_AN_ANTIPATTERN)
    .sort((a, b) => b.pattern.count - a.pattern.count)
    .slice(0, MOST_ANTIPATTERNS);
  return wanted.filter((each) => {
    const { state, sources } = each.pattern;
    if (sources.every((source) => source === 'drift')) return false;
    return each.topic?.antipattern && (state === 'candidate' || state === 'recurring')
      ? top.includes(each)
      : state !== 'candidate';
  });
}

export function isNew(suggestion: Suggestion): suggestion is Suggestion & { rule: string } {
  return suggestion.status === 'new';
}

export function reasonFor({ sources, count, sessions, occurrences, watch, state }: Pattern): string {
  const [first, last] = [occurrences[0], occurrences.at(-1)].map((each) => localDate(Date.parse(each?.at ?? '')));
  const said = sources.includes('pushback') && sources.includes('instruction');
  const what = [
    ...new Set(
      sources.map((source) => (said && /pushback|instruction/.test(source) ? 'you had to say it' : EVIDENCE[source])),
    ),
  ].join(', or ');
  const reason = `In ${plural(count, 'task')} of ${plural(sessions, 'session')}, ${first === last ? `on ${first}` : `from ${first} to ${last}`}, ${what}.`;
  return state === 'reopened' ? `${reason} It came back after a fix: ${watch?.evidence}.` : reason;
}

/** The newest that differ. A short one is a person's words, where a long one is mostly a log. */
export function quotesFor({ occurrences }: Pattern): Suggestion['quotes'] {
  const different = new Map(occurrences.map((each) => [each.quote.toLowerCase(), each]));
  return [...different.values()]
    .sort((a, b) => Number(b.quote.length > LONGEST_SENTENCE) - Number(a.quote.length > LONGEST_SENTENCE))
    .slice(-MOST_QUOTES)
    .map(({ id, quote, session_id, file, line }) => ({ id, quote, session_id, file, line }));
}

const MOST_LINKED = 8;

/** It holds ids and counts, and none of the conversation, since a commit is for everyone to read. */
export function commitMessageFor(added: Suggestion[], fileName: string): string {
  const parts = added.map(({ rule, reason, pattern, entries }) => {
    const linked = entries.slice(-MOST_LINKED).map((id) => id.slice(0, 8));
    const more = entries.length > linked.length ? ` and ${entries.length - linked.length} more` : '';
    return `- ${rule}\n  ${reason}\n  Pattern ${pattern}, entries ${linked.join(' ')}${more}`;
  });
  return [`Add ${plural(added.length, 'rule')} to ${fileName}`, ...parts].join('\n\n');
}
