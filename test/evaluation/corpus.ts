import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { groupBy } from '../../src/base/group.ts';
import type { Message, Role, Signal, TurnSummary } from '../../src/signals/signal.ts';
import { discover } from '../../src/sources/discover.ts';
import { userMessagesWithContext } from '../../src/tasks/messages.ts';
import { rawRecords } from './raw-log.ts';

export interface LabelledMessage extends Message {
  signal: Signal;
  role: Role;
  opens: boolean;
  author: string;
  uuid?: string;
}

export function corpusFolder(): string {
  const folder = process.argv[2];
  if (folder && existsSync(join(folder, 'messages.jsonl'))) return resolve(folder);
  console.error(
    'Give the path of the corpus: a folder with messages.jsonl, roles.tsv, history.tar.xz and transcripts/.',
  );
  process.exit(2);
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'obs-evaluation-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Extracts the history into a scratch folder, unless the corpus already has it extracted. */
export function historyFolder(corpus: string): string {
  if (existsSync(join(corpus, 'history'))) return join(corpus, 'history');
  const scratch = scratchFolder();
  execFileSync('tar', ['-xf', join(corpus, 'history.tar.xz'), '-C', scratch]);
  return join(scratch, 'history');
}

/** Maps the uuid of each message in the history to the agent's turn before that message. */
function turnsByUuid(history: string): Map<string, TurnSummary | undefined> {
  return new Map(
    discover([history]).transcripts.flatMap(({ path, format, relatedFiles }) => {
      const uuidAt = new Map(rawRecords(path).map(({ line, record }) => [line, record.uuid]));
      return userMessagesWithContext(format.read(path, relatedFiles)).map(
        ({ prompt, message }) => [uuidAt.get(prompt.line), message.turn] as const,
      );
    }),
  );
}

/** Maps a line of messages.jsonl to its role and, where roles.tsv overrules it, its signal. */
function roleLabelsByLine(corpus: string): Map<number, { role: Role; signal?: Signal }> {
  const rows = readFileSync(join(corpus, 'roles.tsv'), 'utf8').trim().split('\n').slice(1);
  return new Map(
    rows.map((row) => {
      const [line, role, signal] = row.split('\t') as [string, Role, Signal | ''];
      return [Number(line), signal ? { role, signal } : { role }];
    }),
  );
}

/** Each message comes with the previous message and, if its session is in the history, the agent's turn. */
export function labelledMessages(corpus: string, history: string = historyFolder(corpus)): LabelledMessage[] {
  const lines = readFileSync(join(corpus, 'messages.jsonl'), 'utf8').trim().split('\n');
  const turns = turnsByUuid(history);
  const roleLabels = roleLabelsByLine(corpus);
  return lines
    .map((line) => JSON.parse(line))
    .map((row, at, rows) => ({
      ...row,
      role: 'none',
      ...roleLabels.get(at + 1),
      previousReply: row.previous_reply,
      previousMessage: !row.first && rows[at - 1]?.author === row.author ? rows[at - 1].text : undefined,
      turn: row.uuid && turns.get(row.uuid),
    }));
}

/** Cross-validation folds of about equal size. All of an author's messages go in the same fold. */
export function foldsByAuthor<T extends { author: string }>(items: T[], count: number): { train: T[]; test: T[] }[] {
  const folds: T[][] = Array.from({ length: count }, () => []);
  for (const group of [...groupBy(items, (item) => item.author).values()].sort((a, b) => b.length - a.length)) {
    folds.reduce((smallest, fold) => (fold.length < smallest.length ? fold : smallest)).push(...group);
  }
  return folds.map((test) => ({ test, train: folds.filter((fold) => fold !== test).flat() }));
}
