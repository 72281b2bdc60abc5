import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { CLASSIFIER_FILE, RARITY_FILE } from '../../src/pipeline/fitted-files.ts';
import { corpusFolder, labelledMessages, scratchFolder } from '../evaluation/corpus.ts';

const RUNS = 7;
const MOST_BYTES = 5e6;
const MOST_LOAD_MS = 50;
const FEWEST_A_SECOND = 5000;

// Runs in a fresh process on the built code, so that nothing is warm.
const MEASURE = `
  import { readFileSync } from 'node:fs';
  import { BuiltinParts } from './pipeline/models.js';
  import { openCache } from './store/cache-database.js';
  const messages = JSON.parse(readFileSync(0, 'utf8'));
  const cache = openCache(process.env.OBS_HOME, true);
  const started = performance.now();
  const classifier = new BuiltinParts([], cache).fitted();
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
  JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', MEASURE], options)),
);

console.table(runs);
const bytes = statSync(CLASSIFIER_FILE).size + statSync(RARITY_FILE).size;
const [loadMs, aSecond] = ['loadMs', 'aSecond'].map((key) => median(runs.map((run) => run[key])));
console.log(`${bytes} bytes (limit ${MOST_BYTES}), loads in ${loadMs} ms (limit ${MOST_LOAD_MS})`);
console.log(`${aSecond} messages a second (at least ${FEWEST_A_SECOND})`);
if (bytes > MOST_BYTES || loadMs > MOST_LOAD_MS || aSecond < FEWEST_A_SECOND) process.exitCode = 1;
