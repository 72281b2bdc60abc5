import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../src/base/digest.ts';
import { seededRandom } from '../../src/base/random.ts';
import { listFailures } from '../../src/index.ts';
import { createFailureEntry, type FailureEntry } from '../../src/lessons/records.ts';
import { findTeachings } from '../../src/lessons/teaching.ts';
import { extractTypedSentences } from '../../src/lessons/user-sentences.ts';
import { withFailureTables } from '../../src/store/failure-corpus.ts';

const ENTRIES = 20_000;
const TARGET_SECONDS = 5;
const random = seededRandom(1);
const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
const syllables = 'ba ce di fo gu ha ke li mo nu pa re si to vu'.split(' ');
const words = Array.from({ length: 4000 }, () => pick(syllables) + pick(syllables) + pick(syllables) + pick(syllables));
/** Skewed so that a few words occur in many messages, as in a real project. */
const word = () => words[Math.floor(words.length * random() ** 3)];

// Nearly every template holds an instruction, so this needs far more matching than real messages do.
const TEMPLATES = [
  () => `No, use ${word()}, not ${word()}.`,
  () => `Never edit the ${word()} ${word()} files. Put the ${word()} in the ${word()} folder instead.`,
  () => `Why did you add ${word()} to the ${word()} again? I told you to keep ${word()} out of ${word()}.`,
  () => `That is wrong, the ${word()} should show the ${word()} ${word()} next to the ${word()}.`,
  () => `We already have a helper for ${word()}, don't duplicate it.`,
  () => `It still crashes:\nTypeError: ${word()} is undefined\n    at ${word()} (src/${word()}.ts:12:3)`,
];

function entryAt(at: number): FailureEntry {
  const text = pick(TEMPLATES)();
  const session = digest('session', Math.floor(at / 5));
  return createFailureEntry({
    id: digest('entry', at),
    source: 'pushback',
    severity: 'medium',
    at: new Date(Date.UTC(2025, 0, 1) + at * 1_500_000).toISOString(),
    text,
    teachings: findTeachings(extractTypedSentences(text), text, 'complaint'),
    session_id: session,
    session_key: session,
    task_id: digest('task', at),
    project: 'shop',
    project_path: null,
    agent: 'chat',
    model: null,
  });
}

async function timed<Result>(work: () => Result): Promise<[Awaited<Result>, number]> {
  const start = performance.now();
  return [await work(), Number(((performance.now() - start) / 1000).toFixed(2))];
}

const home = mkdtempSync(join(tmpdir(), 'obs-benchmark-'));
const list = () => listFailures({ env: { OBS_HOME: home, HOME: home }, cwd: home });
const [entries, extractSeconds] = await timed(() => Array.from({ length: ENTRIES }, (_, at) => entryAt(at)));
withFailureTables(home, 'write', (corpus) => corpus.entries.addNew(entries));
const [{ patterns }, groupSeconds] = await timed(list);
const [, relistSeconds] = await timed(list);
withFailureTables(home, 'write', (corpus) => corpus.entries.addNew([ENTRIES, ENTRIES + 1].map(entryAt)));
const [, incrementalSeconds] = await timed(list);
rmSync(home, { recursive: true });

console.log(`${ENTRIES} entries, ${patterns.length} patterns`);
console.table({
  'pull out the clauses (seconds)': extractSeconds,
  'load, group, store and list': groupSeconds,
  'list again': relistSeconds,
  'list after two new entries': incrementalSeconds,
});
const isMet = extractSeconds + groupSeconds < TARGET_SECONDS;
console.log(`Target, the first two together under ${TARGET_SECONDS} s: ${isMet ? 'met' : 'missed'}`);
