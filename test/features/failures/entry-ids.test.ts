import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { digest } from '../../../src/base/digest.ts';
import { forget } from '../../../src/features/forget/index.ts';
import { exportFailures, importFailures } from '../../../src/index.ts';
import type { FailureEntry } from '../../../src/lessons/records.ts';
import { parseMetrics } from '../../../src/metrics/file.ts';
import { listOccurrences } from '../../../src/metrics/occurrences.ts';
import type { SessionMetrics } from '../../../src/metrics/schema.ts';
import { withFailureTables } from '../../../src/store/failure-corpus.ts';
import { runJson } from '../../support/corrections.ts';
import { asOneTask, retryLog } from '../../support/retry-logs.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { readJson } from '../../support/scoring.ts';

/**
 * Version 0.1.0 scored `retryLog()`. Then it took a rating and a vent, split the `theme` entry into a pattern of its
 * own, recorded a fix, wrote the export, and forgot the `customers` entry.
 */
const OLD_FOLDER = join(ROOT, 'test/features/failures/written-by-0.1.0');
const OLD_TEXT = readFileSync(join(OLD_FOLDER, 'metrics.json'), 'utf8');
const OLD_EXPORT = readJson(join(OLD_FOLDER, 'failures.json'));
const OLD_FILE = 'data/metrics/67f7530cc12414f2-ad0691c6.json';
const FORGOTTEN_ID = '19f2db63d7a5f3c7';
const [RETRIES, THEME] = ['a8b604fb', 'b64ec107'];
const KEPT = [`orders ${RETRIES}`, `list ${RETRIES}`, `theme ${THEME}`];

const oldSession = (): SessionMetrics => JSON.parse(OLD_TEXT);

function withOldData(): Sandbox {
  const sandbox = new Sandbox();
  sandbox.write(OLD_FILE, OLD_TEXT.replace('/tmp/logs/retries.jsonl', sandbox.path('retries.jsonl')));
  cpSync(join(OLD_FOLDER, 'user.db'), sandbox.path('data/user.db'));
  return sandbox;
}

/** The same work in a session that ended two months later. */
function asResumed(session: SessionMetrics): SessionMetrics {
  const ended_at = '2026-05-01T10:00:00.000Z';
  return { ...session, session_id: 'resumed', session_key: digest('resumed'), source: '/logs/resumed.jsonl', ended_at };
}

function store(sandbox: Sandbox, session: SessionMetrics, file: string = OLD_FILE): void {
  sandbox.write(file, JSON.stringify(session));
}

/** The last word of each live retry loop's text, and its pattern. */
function retriesIn(entries: FailureEntry[]): string[] {
  return entries
    .filter(({ topic, withdrawn }) => topic?.antipattern === 'retry_loop' && !withdrawn)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ text, placements }) => `${text.split(' ').at(-1)} ${placements.map(({ pattern }) => pattern)}`);
}

const storedEntries = (sandbox: Sandbox): FailureEntry[] =>
  withFailureTables(sandbox.path('data'), 'read', ({ entries }) => entries.all());
const capturedEntries = async (sandbox: Sandbox): Promise<FailureEntry[]> =>
  (await exportFailures(sandbox.options)).entries;
const idOf = (entries: FailureEntry[], end: string): string => entries.find(({ text }) => text.endsWith(end))?.id ?? '';

describe('the entries of version 0.1.0', () => {
  it('move to their new ids without the transcript, and lose nothing', async () => {
    const sandbox = withOldData();
    const { entries, decisions, ratings } = await exportFailures(sandbox.options);
    expect(retriesIn(entries)).toEqual(KEPT);
    expect(entries.filter(({ withdrawn }) => withdrawn)).toEqual([]);
    expect(entries.filter(({ source }) => source === 'command')).toHaveLength(1);
    expect(idOf(entries, 'theme')).toBe(listOccurrences(parseMetrics(OLD_TEXT)).at(-1)?.id);
    expect({ decisions, ratings }).toEqual({ decisions: OLD_EXPORT.decisions, ratings: OLD_EXPORT.ratings });
    expect(idOf(entries, 'hides its errors')).toBe(idOf(OLD_EXPORT.entries, 'hides its errors'));
    expect(await runJson(sandbox, ['failures', 'show', RETRIES])).toMatchObject({ state: 'watching', count: 1 });
  });

  it('can be restored by the id that was forgotten', async () => {
    const sandbox = withOldData();
    await capturedEntries(sandbox);
    await forget(FORGOTTEN_ID, { ...sandbox.options, undo: true });
    expect(retriesIn(await capturedEntries(sandbox))).toContain(`customers ${RETRIES}`);
  });

  it('survive a rescan that replaces the old file, and a new split after it', async () => {
    const sandbox = withOldData();
    await sandbox.score([sandbox.write('retries.jsonl', retryLog())]);
    expect(retriesIn(storedEntries(sandbox))).toEqual(KEPT);
    expect(JSON.parse(sandbox.read(OLD_FILE)).scorer.version).toBeGreaterThan(5);
    store(sandbox, asOneTask(oldSession()));
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT);
  });

  it('follow a message whose id the rescan changes', async () => {
    const sandbox = withOldData();
    // The reworded messages get other ids.
    const text = String(retryLog()).replace('all customers', 'the customers').replace('dark theme', 'light theme');
    await sandbox.score([sandbox.write('retries.jsonl', text)]);
    expect(retriesIn(storedEntries(sandbox))).toEqual(KEPT);
  });

  it('are not repeated or revived by a resumed copy that is scored alone', async () => {
    const sandbox = withOldData();
    const log = retryLog().wait(5_000_000).user('Now a new task: explain the build').say('It uses make.');
    await sandbox.score([sandbox.write('resumed.jsonl', String(log).replaceAll(log.sessionId, 'resumed'))]);
    // The copy adds the one loop that version 0.1.0 made no entry for.
    expect(storedEntries(sandbox).filter(({ session_id }) => session_id === 'resumed')).toHaveLength(1);
    expect(retriesIn(storedEntries(sandbox))).toEqual(KEPT);
  });

  it('are not repeated or revived by a copy that is split differently', async () => {
    const sandbox = withOldData();
    store(sandbox, asResumed(asOneTask(oldSession())), 'data/metrics/resumed.json');
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT);
  });

  it('are right in a report on a path, which adds none, and in the next run', async () => {
    const sandbox = withOldData();
    const copy = sandbox.write('resumed.json', JSON.stringify(asResumed(asOneTask(oldSession()))));
    const { occurrences } = await runJson(sandbox, ['failures', 'show', RETRIES, copy]);
    expect(occurrences).toMatchObject([{ quote: expect.stringMatching(/make list$/), repeats: [] }]);
    expect(retriesIn(storedEntries(sandbox))).toEqual([KEPT[0], KEPT[2]]);
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT);
  });

  it('move once when several runs start together', async () => {
    const sandbox = withOldData();
    const path = sandbox.write('retries.jsonl', retryLog());
    const commands = [
      ['score', path],
      ['failures', 'list'],
      ['score', path, '--no-store'],
      ['failures', 'export'],
    ];
    const runs = await Promise.all(commands.map((command) => sandbox.obsProcess(command)));
    expect(runs.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
    expect(retriesIn(storedEntries(sandbox))).toEqual(KEPT);
  });

  it('are matched to the transcript if the old file was deleted', async () => {
    const sandbox = withOldData();
    rmSync(sandbox.path(OLD_FILE));
    await sandbox.score([sandbox.write('retries.jsonl', retryLog())]);
    expect(retriesIn(storedEntries(sandbox))).toEqual(KEPT);
  });
});

describe('an export of version 0.1.0', () => {
  it('adds nothing to the store that it came from', async () => {
    const sandbox = withOldData();
    expect(await importFailures(OLD_EXPORT, sandbox.options)).toMatchObject({ new_entries: 0, forgotten_entries: 1 });
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT);
  });

  it('is matched to a session that is split differently here', async () => {
    const sandbox = new Sandbox();
    store(sandbox, asOneTask(oldSession()));
    await forget(idOf(await capturedEntries(sandbox), 'customers'), sandbox.options);
    // The new entries are the rating and the vent.
    expect(await importFailures(OLD_EXPORT, sandbox.options)).toMatchObject({ new_entries: 2, forgotten_entries: 1 });
    const { entries, ratings, work } = await exportFailures(sandbox.options);
    expect(retriesIn(entries)).toEqual(KEPT);
    expect(new Set([...ratings, ...work].map(({ task_id }) => task_id)).size).toBe(1);
  });

  it('is matched to a session that is stored after it', async () => {
    const sandbox = new Sandbox();
    await importFailures(OLD_EXPORT, sandbox.options);
    store(sandbox, asOneTask(oldSession()));
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT.toSpliced(2, 0, `customers ${RETRIES}`));
  });
});

describe('when a boundary moves', () => {
  /** As one task, with one finding for the evidence of the last two loops. */
  function withJoinedFinding(): SessionMetrics {
    const session = asOneTask(oldSession());
    const findings = session.task_metrics[0]?.findings ?? [];
    const last = findings.pop();
    findings.at(-1)?.lines.push(...(last?.lines ?? []));
    return session;
  }

  it('entries and ratings go to the task that holds their work', async () => {
    const sandbox = withOldData();
    await capturedEntries(sandbox);
    store(sandbox, asOneTask(oldSession()));
    const { entries, ratings, work } = await exportFailures(sandbox.options);
    expect(new Set([...entries, ...ratings, ...work].flatMap(({ task_id }) => task_id ?? [])).size).toBe(1);
    expect(ratings).toHaveLength(1);
  });

  it('a forgotten finding stays so as part of a longer one', async () => {
    const sandbox = new Sandbox();
    const split = oldSession();
    split.task_metrics[1]?.findings.pop();
    store(sandbox, split);
    await forget(idOf(await capturedEntries(sandbox), 'theme'), sandbox.options);
    store(sandbox, withJoinedFinding());
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT.slice(0, 2));
  });

  it('the parts of a forgotten finding stay forgotten', async () => {
    const sandbox = new Sandbox();
    store(sandbox, withJoinedFinding());
    await forget(idOf(await capturedEntries(sandbox), 'customers'), sandbox.options);
    store(sandbox, oldSession());
    expect(retriesIn(await capturedEntries(sandbox))).toEqual(KEPT.slice(0, 2));
  });

  it('forgetting a session erases the entries of a copy with other task ids', async () => {
    const sandbox = withOldData();
    store(sandbox, asResumed(asOneTask(oldSession())), 'data/metrics/resumed.json');
    await capturedEntries(sandbox);
    await forget('resumed', sandbox.options);
    expect(JSON.stringify(storedEntries(sandbox))).not.toMatch(/make theme|export\.py/);
    expect(retriesIn(await capturedEntries(sandbox))).toEqual([]);
  });
});
