import { type Passage, rankOfMatch } from '../../search/matches.ts';
import type { SearchQuery, SearchTerm } from '../../search/query.ts';
import { foldText } from '../../search/words.ts';
import { type Database, prepared } from '../database.ts';

// A passage's id is its session's id, one bit that is 0 for a message, and its position. So a search can rank sessions
// from the full-text index alone.
const POSITION_BITS = 24;
const IDS_PER_SESSION = 2 ** (POSITION_BITS + 1);

function idRangeOf(session: number): [first: number, last: number] {
  return [session * IDS_PER_SESSION, (session + 1) * IDS_PER_SESSION - 1];
}

function toIndexedText(text: string): string {
  return foldText(text.normalize());
}

export function insertPassages(database: Database, session: number, passages: Passage[]): void {
  const [first] = idRangeOf(session);
  // The full-text index starts a new segment whenever an id is lower than the last one.
  const rows = passages
    .map((passage, at) => ({ ...passage, id: first + (passage.kind === 'message' ? 0 : 2 ** POSITION_BITS) + at }))
    .sort((a, b) => a.id - b.id);
  for (const row of rows) {
    prepared(database, 'INSERT INTO passages VALUES (:id, :task, :line, :kind, :text)').run(row);
    prepared(database, 'INSERT INTO words (rowid, text) VALUES (?, ?)').run(BigInt(row.id), toIndexedText(row.text));
  }
}

export function readPassages(database: Database, session: number): (Passage & { id: number })[] {
  return prepared<Passage & { id: number }>(database, 'SELECT * FROM passages WHERE id BETWEEN ? AND ?').all(
    idRangeOf(session),
  );
}

export function deletePassages(database: Database, session: number): void {
  const remove = prepared(database, "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)");
  for (const { id, text } of readPassages(database, session)) remove.run(BigInt(id), toIndexedText(text));
  prepared(database, 'DELETE FROM passages WHERE id BETWEEN ? AND ?').run(idRangeOf(session));
}

/** Words hold no quotes or other punctuation, so nothing that the user typed is read as the index's own syntax. */
function toMatchExpression(terms: SearchTerm[]): string {
  return terms.map(({ words, isPrefix }) => `"${words.join(' ')}"${isPrefix ? '*' : ''}`).join(' ');
}

/** The rank of the best match in each session that has one, by the session's id. */
export function rankSessions(database: Database, { terms, phrase }: SearchQuery): Map<number, number> {
  const ranks = new Map<number, number>();
  const add = (wanted: SearchTerm[], isPhrase: boolean): void => {
    const ids = prepared<number>(database, `SELECT rowid >> ${POSITION_BITS} FROM words WHERE words MATCH ?`)
      .pluck()
      .all(toMatchExpression(wanted));
    for (const id of ids) {
      const [session, rank] = [Math.floor(id / 2), rankOfMatch(isPhrase, id % 2 === 0)];
      ranks.set(session, Math.min(rank, ranks.get(session) ?? rank));
    }
  };
  if (terms.length > 0) add(terms, phrase === null);
  if (phrase && ranks.size > 0) add([phrase], true);
  return ranks;
}
