import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { EventFeed, type FeedEvent } from '../../src/features/live/compute/feed.ts';
import { readSnapshot, SessionFollower } from '../../src/features/live/follower.ts';
import { discover } from '../../src/sources/discover.ts';
import type { Transcript } from '../../src/sources/format.ts';
import { type Workspace, withWorkspace } from '../../src/workspace/workspace.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';

/** The whole log is rescored after each line, so the time is quadratic in the line count. */
const MAX_LINES = 600;
const HISTORY_SAMPLED_EVERY = 4;

const corpus = corpusFolder();
const scratch = scratchFolder();
const totals = {
  sessions: 0,
  lines: 0,
  events: 0,
  withdrawn: 0,
  tasks: 0,
  warned: 0,
  'other score': 0,
  'other events': 0,
};

/** The events that were not withdrawn, without the details that can change after an event is emitted. */
function netEvents(events: FeedEvent[]): string[] {
  const names: string[] = [];
  for (const each of events) {
    if (each.event === 'task') names.push(`task ${each.task}`);
    if (each.event === 'signal' || each.event === 'alert') names.push(`${each.event} ${each.text}`);
    if (each.event === 'finding') names.push(`${each.task} ${each.id}`);
    if (each.event === 'withdrawn') names.splice(names.indexOf(`${each.task} ${each.id}`), 1);
  }
  return names.sort();
}

/** Appends the log line by line, every fifth line in two halves. Sub-agent logs are copied in last. */
async function replay(original: Transcript, lines: Buffer[], workspace: Workspace): Promise<void> {
  const folder = join(scratch, 'logs');
  const copyOf = (path: string) => join(folder, 'a', 'b', 'c', relative(dirname(original.path), path));
  const path = copyOf(original.path);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  const follower = new SessionFollower({ path }, workspace);
  const events: FeedEvent[] = [];
  let now = 0;
  const look = async (isLast: boolean) => events.push(...(await follower.poll(++now, isLast).catch(() => [])));
  for (const [at, line] of lines.entries()) {
    for (const piece of at % 5 === 0 ? [line.subarray(0, line.length >> 1), line.subarray(line.length >> 1)] : [line]) {
      appendFileSync(path, piece);
      await look(false);
    }
  }
  for (const relatedFile of original.relatedFiles) cpSync(relatedFile, copyOf(relatedFile));
  await look(true);

  const whole = await readSnapshot(discover([path]).transcripts[0], workspace);
  if (!whole) return;
  const count = (kind: FeedEvent['event']) => events.filter(({ event }) => event === kind).length;
  totals.sessions++;
  totals.lines += lines.length;
  totals.events += events.length - count('score');
  totals.withdrawn += count('withdrawn');
  totals.tasks += count('task');
  totals.warned += count('risk');
  const differences = {
    'other score': !isDeepStrictEqual(follower.snapshot, whole),
    'other events': !isDeepStrictEqual(netEvents(events), netEvents(new EventFeed().takeNewEvents(whole, 'ended'))),
  };
  for (const key of ['other score', 'other events'] as const) {
    totals[key] += Number(differences[key]);
    if (differences[key]) console.log(key, original.path);
  }
}

const history = discover([historyFolder(corpus)]).transcripts.filter((_, at) => at % HISTORY_SAMPLED_EVERY === 0);
await withWorkspace({ env: { OBS_HOME: scratch }, cwd: scratch }, 'read', async (workspace) => {
  for (const transcript of [...discover([join(corpus, 'transcripts')]).transcripts, ...history]) {
    const text = readFileSync(transcript.path, 'latin1');
    const lines = text.split(/(?<=\n)/).map((line) => Buffer.from(line, 'latin1'));
    if (transcript.path.endsWith('.jsonl') && !transcript.part && lines.length <= MAX_LINES)
      await replay(transcript, lines, workspace);
  }
});
console.log(totals);
