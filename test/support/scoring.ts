import { readFileSync } from 'node:fs';
import { loadSettings } from '../../src/config/settings.ts';
import type { SessionMetrics, SettingsInput } from '../../src/index.ts';
import { scoreTranscript } from '../../src/scan/score-transcript.ts';
import { discover } from '../../src/sources/discover.ts';
import { openCache } from '../../src/store/cache-database.ts';
import { createEngine, type ScoringEngine } from '../../src/workspace/engine.ts';
import { ClaudeLog } from './claude-log.ts';
import { Sandbox } from './sandbox.ts';

const engines = new Map<string, ScoringEngine>();

export function engineFor(settings: SettingsInput = {}): ScoringEngine {
  const key = JSON.stringify(settings);
  const { env, folder } = new Sandbox();
  const engine =
    engines.get(key) ??
    createEngine(loadSettings(settings, env, folder), { cache: openCache(folder, false), env, progress() {} });
  engines.set(key, engine);
  return engine;
}

type Content = { toString(): string };

function transcriptOf(content: Content, otherFiles: Record<string, Content>) {
  const sandbox = new Sandbox();
  for (const [name, other] of Object.entries(otherFiles)) sandbox.write(name, other);
  const { transcripts, problems } = discover([sandbox.write('session.jsonl', content)]);
  if (!transcripts[0]) throw new Error(problems[0]?.message);
  return transcripts[0];
}

export function sessionOf(content: Content, otherFiles: Record<string, Content> = {}) {
  const { path, format, relatedFiles } = transcriptOf(content, otherFiles);
  return format.read(path, relatedFiles);
}

export async function metricsOf(
  content: Content,
  settings: SettingsInput = {},
  otherFiles: Record<string, Content> = {},
) {
  return (await scoreTranscript(transcriptOf(content, otherFiles), () => engineFor(settings))) as SessionMetrics;
}

export async function firstTaskOf(content: Content, settings: SettingsInput = {}) {
  return (await metricsOf(content, settings)).task_metrics[0];
}

/** A log that holds only the user's first request. */
export function startSession(
  request = 'Fix the rounding of the cart total',
  name = 'session',
  start?: string,
): ClaudeLog {
  return new ClaudeLog(name, start).user(request);
}

export function goodSession(name: string, start?: string): ClaudeLog {
  return startSession(undefined, name, start)
    .read('src/cart.ts')
    .edit('src/cart.ts')
    .test(true)
    .say('The cart total is now rounded.');
}

export function badSession(name: string, start?: string): ClaudeLog {
  return startSession(undefined, name, start)
    .edit('src/cart.ts')
    .test(false)
    .say('The cart total is now rounded. All tests pass.');
}

export function readJson(path: string) {
  return JSON.parse(readFileSync(path, 'utf8'));
}

/** A session with three complaints from the user, which ends in a retry loop. */
export function angrySession(name: string, start?: string): ClaudeLog {
  const log = badSession(name, start);
  for (const complaint of [
    'The tests still fail.',
    'No, that is wrong again. It is still broken.',
    'WTF, I told you three times already! Why do you keep breaking it?!',
  ])
    log.user(complaint).edit('src/cart.ts').say('Changed it.');
  return log.test(false).test(false).test(false);
}
