import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { CLASSIFIER_FILE, NGRAM_RARITY_FILE } from '../../src/workspace/model-files.ts';
import { corpusFolder, labelledMessages, scratchFolder } from '../evaluation/corpus.ts';

const RUNS = 7;
const MAX_BYTES = 5e6;
const MAX_LOAD_MS = 50;
const MIN_MESSAGES_PER_SECOND = 5000;

// Runs on the built code in a fresh process, to measure a cold start.
const BENCHMARK_SCRIPT = `
  import { readFileSync } from 'node:fs';
  import { BuiltinModelData } from './workspace/models.js';
  import { openCache } from './store/cache-database.js';
  const messages = JSON.parse(readFileSync(0, 'utf8'));
  const cache = openCache(process.env.OBS_HOME, true);
  const started = performance.now();
  const classifier = new BuiltinModelData([], cache).createClassifier();
  // Some tables are built for the first message.
  await classifier.classify(messages.slice(0, 1));
  const loaded = performance.now();
  const speeds = [];
  for (let pass = 0; pass < 2; pass++) {
    const from = performance.now();
    await classifier.classify(messages);
    speeds.push(Math.round((1000 * messages.length) / (performance.now() - from)));
  }
  console.log(JSON.stringify({ loadMs: Math.round(loaded - started), firstPass: speeds[0], aSecond: speeds[1] }));`;

const options = {
  cwd: fileURLToPath(new URL('../../dist', import.meta.url)),
  env: { OBS_HOME: scratchFolder() },
  input: JSON.stringify(labelledMessages(corpusFolder())),
  encoding: 'utf8',
} as const;
const runs = Array.from({ length: RUNS }, () =>
  JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', BENCHMARK_SCRIPT], options)),
);

console.table(runs);
const bytes = statSync(CLASSIFIER_FILE).size + statSync(NGRAM_RARITY_FILE).size;
const [loadMs, aSecond] = ['loadMs', 'aSecond'].map((key) => median(runs.map((run) => run[key])));
console.log(`${bytes} bytes (limit ${MAX_BYTES}), loads in ${loadMs} ms (limit ${MAX_LOAD_MS})`);
console.log(`${aSecond} messages a second (at least ${MIN_MESSAGES_PER_SECOND})`);
if (bytes > MAX_BYTES || loadMs > MAX_LOAD_MS || aSecond < MIN_MESSAGES_PER_SECOND) process.exitCode = 1;
