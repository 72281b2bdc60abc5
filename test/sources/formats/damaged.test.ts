import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { discover } from '../../../src/sources/discover.ts';
import { readAgentSettings } from '../../../src/sources/folders.ts';
import { readFrictionLog } from '../../../src/sources/gptme/friction-log.ts';
import { readRecords } from '../../../src/sources/input/records.ts';
import { readTestReports } from '../../../src/sources/results/test-report.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession } from '../../support/scoring.ts';
import { cartFixSession, type Writer } from './session-script.ts';
import { claudeCode } from './writers/claude.ts';
import { codex, codexStream } from './writers/codex.ts';
import { cursor } from './writers/cursor.ts';
import { gemini } from './writers/gemini.ts';
import { LAYOUTS, WRITERS, writeLog } from './writers/index.ts';
import { exportOf, putInDatabase } from './writers/opencode.ts';

const good = String(goodSession('a'));
const latin1 = (text: string) => Buffer.from(text, 'latin1');
const utf16 = (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le');

function sessionAt(file: string) {
  const [{ path, format, relatedFiles, part }] = discover([file]).transcripts;
  return format.read(path, relatedFiles, { part: part?.id });
}

/** Reads a log with `text` inserted as line number `line`. */
function withLine(writer: Writer, line: number, text: string) {
  const lines = writer.records(cartFixSession()).map((record) => JSON.stringify(record));
  return sessionAt(new Sandbox().write('log', latin1(lines.toSpliced(line - 1, 0, text).join('\n'))));
}

describe('damaged lines', () => {
  it.each(WRITERS)('%s: reports the line of a record that is not UTF-8, and reads the rest', (_, writer) => {
    const [clean, damaged] = [withLine(writer, 2, ''), withLine(writer, 2, '{"text":"café"}')];
    expect(damaged).toEqual({ ...clean, malformedLines: 1, damagedLines: [{ line: 2, log: null }] });
  });

  it.each([
    // The text, and whether it counts as damaged: as the first line, inside a transcript, inside a stream, as the last
    // line.
    ['[INFO] Reading the prompt', [false, true, false, false]],
    ['WARN retry: Error { code: 429 }', [false, true, false, false]],
    ['Déconnecté', [false, true, true, false]],
    ['{"type":"assis', [true, true, true, true]],
    ['tant","text":"Done."}', [true, true, true, true]],
    ['the end of a reply"}}', [true, true, true, true]],
    ['\0\0\0\0', [true, true, true, true]],
  ])('%j counts as damaged only in positions where it could have been a record', (text, expected) => {
    const sessions = [
      withLine(claudeCode, 1, text),
      withLine(claudeCode, 3, text),
      withLine(codexStream, 3, text),
      withLine(claudeCode, 99, text),
    ];
    expect(sessions.map(({ damagedLines }) => damagedLines.length === 1)).toEqual(expected);
    expect(sessions.map(({ malformedLines }) => malformedLines)).toEqual([1, 1, 1, 1]);
  });

  it('reports the first 20 lines of appended UTF-16, with blank lines included in the numbering', () => {
    const content = Buffer.concat([Buffer.from(`${good}\n \r\n`), utf16(good.repeat(3))]);
    const { damagedLines, records } = sessionAt(new Sandbox().write('log', content));
    expect([records, damagedLines.map(({ line }) => line)]).toEqual([
      8,
      Array.from({ length: 20 }, (_, at) => 11 + at),
    ]);
  });

  it('skips the whole of a damaged pretty-printed record, and reports the bad line', () => {
    const path = new Sandbox().write('log', latin1('{\n "a": "é",\n "b": [\n  {"c": 1}\n ]\n}\n{"d": 1}\n'));
    expect([...readRecords(path)]).toMatchObject([
      { line: 2, record: null },
      { line: 7, record: { d: 1 } },
    ]);
  });

  it('reads NaN and Infinity as null, except in strings', () => {
    const path = new Sandbox().write('log', '{"a": [NaN, Infinity, -Infinity], "NaN": "\\" NaN \\\\", "b": NaN}');
    expect([...readRecords(path)]).toMatchObject([{ record: { a: [null, null, null], NaN: '" NaN \\', b: null } }]);
  });

  it('locates a damaged OpenCode message by file in the folder layout, and by number in the database', () => {
    const sandbox = new Sandbox();
    const tree = LAYOUTS.find(({ name }) => name === 'openCodeTree')?.write(sandbox, cartFixSession()) as string;
    const log = `../../message/${basename(tree, '.json')}/msg_z.json`;
    writeFileSync(`${dirname(tree)}/${log}`, '{"id":');
    expect(sessionAt(tree).damagedLines).toEqual([{ line: 1, log }]);

    const path = putInDatabase(sandbox.path('opencode.db'), exportOf(cartFixSession()));
    new Sqlite(path).exec(`UPDATE message SET data = '{"role":' WHERE rowid = 2`).close();
    expect(sessionAt(path)).toMatchObject({ malformedLines: 1, damagedLines: [{ line: 2, log: null }] });
  });
});

const SUB_AGENT_LOGS: [string, Writer, string][] = [
  ['Claude Code', claudeCode, `${cartFixSession().id}/subagents/agent-a1.jsonl`],
  ['Gemini', gemini, `${cartFixSession().id}/a1.jsonl`],
  ['Cursor', cursor, 'subagents/a1.jsonl'],
];

it.each(SUB_AGENT_LOGS)('reports the file and line of damage in a %s sub-agent log', (_, writer, log) => {
  const path = writeLog(new Sandbox(), writer, cartFixSession());
  mkdirSync(dirname(`${dirname(path)}/${log}`), { recursive: true });
  writeFileSync(`${dirname(path)}/${log}`, '\n{"type":"us');
  expect(sessionAt(path)).toMatchObject({ malformedLines: 1, damagedLines: [{ line: 2, log }] });
});

describe.skipIf(process.platform === 'win32')('a named pipe', () => {
  const makePipe = (path: string) => {
    mkdirSync(dirname(path), { recursive: true });
    execFileSync('mkfifo', [path]);
    return path;
  };

  it.each<[string, Writer, string]>([
    ...SUB_AGENT_LOGS,
    ['Claude Code 2.0', claudeCode, 'agent-a1.jsonl'],
    ['Codex', codex, 'rollout-a1.jsonl'],
    ["Gemini's project", gemini, '../.project_root'],
  ])('is skipped among the files of %s', async (_, writer, name) => {
    const sandbox = new Sandbox();
    const path = writeLog(sandbox, writer, cartFixSession());
    makePipe(`${dirname(path)}/${name}`);
    const { status, stdout } = await sandbox.obs(['score', path, '--json']);
    expect([status, JSON.parse(stdout).sessions]).toMatchObject([0, [{ totals: { tool_calls: 4 } }]]);
  });

  it('is not opened as settings, a friction ledger, test results or a database journal', () => {
    const sandbox = new Sandbox();
    const database = putInDatabase(sandbox.path('opencode.db'), exportOf(cartFixSession()));
    const pipe = makePipe(`${database}-journal`);
    expect(readAgentSettings(pipe)).toEqual({});
    expect(() => readFrictionLog(pipe)).toThrow('not a regular file');
    expect(() => readTestReports([pipe])).toThrow('not a regular file');
    expect(discover([database]).problems).toMatchObject([{ message: `${pipe}: not a regular file` }]);
  });
});

describe('scanning a folder', () => {
  const output = 'npm warn deprecated\n'.repeat(600);
  const discoverWith = (name: string, content: string | Buffer) => {
    const { transcripts, problems } = discover([dirname(new Sandbox().write(`runs/${name}`, content))]);
    return [...transcripts.map(({ format }) => format.id), ...problems.map(({ message }) => message)];
  };

  it.each(WRITERS)('%s: reports a UTF-16 log, whatever its extension', (_, writer) => {
    const records = writer.records(cartFixSession());
    for (const text of [toJsonLines(records), output + toJsonLines(records), JSON.stringify(records, null, 2)])
      for (const name of ['a.log', 'a.txt', 'a.out', 'a', 'a.json'])
        for (const mark of ['', '\ufeff'])
          expect(discoverWith(name, utf16(mark + text))).toEqual([expect.stringContaining('not UTF-8')]);
  });

  it.each([
    ['cut short', good.replace(/.{9}\n/g, '\n'), 'not JSON in UTF-8'],
    ['behind a time', good.replace(/^\{/gm, '09:00:01 {'), 'not JSON in UTF-8'],
    ['in Windows-1252', latin1(good.replace(/\}\n/g, ',"a":"é"}\n')), 'not UTF-8'],
  ])('reports a log whose records are all %s', (_, content, cause) => {
    expect(discoverWith('a.log', content)).toEqual([expect.stringContaining(cause)]);
  });

  it('finds a log whose records start after long unrelated output', () => {
    expect(discoverWith('a.log', `{"level":"info"}\n${output}${good}`)).toEqual(['claude-code']);
  });

  it.each([
    ['program', Buffer.alloc(1 << 22, '007b220aff7d0a', 'hex')],
    ['notes.txt', latin1('Café: {"open": true}\n'.repeat(9000))],
    ['notes.txt', utf16('\ufeffShopping list\n')],
    ['server.log', 'DEBUG sending {"messages":[{"role":"user","content":"Hi"}]}\n'],
  ])('skips an unrelated file named %s', (name, content) => {
    expect(discoverWith(name, content)).toEqual([]);
  });
});

it('friction ledgers, settings and test results that are not UTF-8 give an encoding error', async () => {
  const sandbox = new Sandbox();
  const path = sandbox.write('a', utf16('\ufeff{"timestamp":"2026-03-01T09:00:00Z","message":"slow"}\n'));
  expect((await sandbox.obs(['agent', 'vent', '--import', 'a'])).stderr).toContain('line 1: not UTF-8');
  expect(() => readAgentSettings(path)).toThrow(`${path}: not UTF-8`);
  const xml = '<?xml version="1.0" encoding="ISO-8859-1"?><testsuite><testcase name="é"/></testsuite>';
  expect(() => readTestReports([sandbox.write('a.xml', latin1(xml))])).toThrow('a.xml: not UTF-8');
});
