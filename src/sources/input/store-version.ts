import { closeSync } from 'node:fs';
import type { Database } from 'better-sqlite3';
import { openRegularFile, readRange } from './bytes.ts';

const UNKNOWN_VERSION = 'version unknown';
/** Anything else is not shown, because it could be transcript text. */
const VERSION_REGEX = /^[\w.+-]{1,60}$/;
const USER_VERSION_OFFSET = 60;
const AGENT_VERSION_IN_JSON_REGEX = /"(?:\w{1,20}(?:_v|V)|v)ersion":\s*"(v?\d{1,9}\.\d[\w.+-]{0,40})"/;
const SCHEMA_VERSION_IN_JSON_REGEX = /"(?:\w{1,20}(?:_v|V)|v)ersion":\s*"?([\w.-]{1,30})/;

/** Names of tables and columns, joined by a dot. The first kind that has a value is used. */
const VERSION_COLUMNS: [label: string, names: RegExp][] = [
  ['version', /\.(?:app|agent|cli)_version$|^(?:session|conversation|thread)s?(?:_v\d+)?\.version$/],
  ['schema version', /\.schema_version$|migrations?\.(?:id|name|version)$/],
  ['version', /\.version$/],
];

/** For a database that cannot be queried. */
export function readVersionInHeader(path: string): string {
  const file = openRegularFile(path);
  try {
    const header = readRange(file, 0, USER_VERSION_OFFSET + 4);
    const isSqlite = header.length === USER_VERSION_OFFSET + 4 && header.toString('latin1', 0, 6) === 'SQLite';
    const version = isSqlite ? header.readInt32BE(USER_VERSION_OFFSET) : 0;
    return version === 0 ? UNKNOWN_VERSION : `schema version ${version}`;
  } finally {
    closeSync(file);
  }
}

/** The newest agent version that the database records, or else its schema version. The layout may be unknown. */
export function readStoreVersion(database: Database, path: string): string {
  try {
    const columns = database
      .prepare<[], string>(
        `SELECT tables.name || '.' || columns.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
         WHERE tables.type = 'table' AND tables.rootpage > 0`,
      )
      .pluck()
      .all()
      .filter((name) => /^\w+\.\w+$/.test(name));
    for (const [label, names] of VERSION_COLUMNS) {
      const newest = columns
        .filter((name) => names.test(name))
        .flatMap((name) => {
          const [table, column] = name.split('.');
          return database.prepare(`SELECT DISTINCT "${column}" FROM "${table}"`).pluck().all();
        })
        .map((value) => String(value ?? ''))
        .filter((value) => VERSION_REGEX.test(value) && /\d/.test(value))
        .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
        .at(-1);
      if (newest) return `${label} ${newest}`;
    }
    const version = database.pragma('user_version', { simple: true });
    return version === 0 ? UNKNOWN_VERSION : `schema version ${version}`;
  } catch {
    return readVersionInHeader(path);
  }
}

/** The version in the first records of a log whose layout is unknown. */
export function findVersionInText(start: string): string {
  const agent = AGENT_VERSION_IN_JSON_REGEX.exec(start)?.[1];
  const schema = SCHEMA_VERSION_IN_JSON_REGEX.exec(start)?.[1];
  return agent ? `version ${agent}` : schema ? `schema version ${schema}` : UNKNOWN_VERSION;
}
