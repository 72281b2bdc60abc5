import { plural } from '../../base/excerpt.ts';
import { groupBy } from '../../base/group.ts';
import { formatDecimal, shortId } from '../../render/figures.ts';
import { MATCH_KIND_TEXTS, MAX_MATCHES_PER_SESSION, splitAtMatches } from '../../render/matches.ts';
import { commandText, type PageWriter, withTone } from '../../render/page.ts';
import { renderFootnotes } from '../../render/sections.ts';
import { parseQuery } from '../../search/query.ts';
import type { SearchMatch, SearchResult } from './index.ts';

function renderSession(page: PageWriter, matches: [SearchMatch, ...SearchMatch[]], words: string): void {
  const [{ session_id, project, agent, date }] = matches;
  const query = parseQuery(words);
  page.heading(`Session ${shortId(session_id)}`, `· ${[project, agent, date].filter(Boolean).join(' · ')}`);
  for (const own of groupBy(matches.slice(0, MAX_MATCHES_PER_SESSION), ({ task }) => task).values()) {
    for (const { kind, line, text } of own) {
      const parts = splitAtMatches(text, query).map((part, at) => (at % 2 === 1 ? withTone('fair', part) : part));
      const place = kind === 'id' ? 'Its id' : `${MATCH_KIND_TEXTS[kind]}, line ${line}`;
      page.paragraph([withTone('faint', text === '' ? place : `${place}: `), ...parts]);
    }
    const { task, overall_fitness, command } = own[0] as SearchMatch;
    const about = withTone('faint', `Task ${task}, fitness ${formatDecimal(overall_fitness)}${command ? ':' : ''}`);
    page.paragraph(command === null ? about : [about, commandText(command)], '    ');
  }
  if (matches.length > MAX_MATCHES_PER_SESSION)
    page.paragraph(withTone('faint', `and ${matches.length - MAX_MATCHES_PER_SESSION} more in this session`));
}

export function renderSearch(page: PageWriter, { query, matches, has_more, notes }: SearchResult): void {
  const sessions = [...groupBy(matches, ({ session_key, source }) => `${session_key} ${source}`).values()];
  for (const own of sessions) renderSession(page, own as [SearchMatch], query);
  page.gap();
  if (has_more)
    page.paragraph(`These are the best ${plural(sessions.length, 'session')}. For more, raise --limit.`, '');
  else if (sessions.length > 0) page.paragraph(`Found in ${plural(sessions.length, 'session')}.`, '');
  else page.paragraph('No message, reply or error has all of these words.', '');
  renderFootnotes(page, notes);
}
