import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../src/base/random.ts';
import { scorePaths, searchSessions } from '../../src/index.ts';
import { corpusFolder, historyFolder, scratchFolder } from './corpus.ts';
import { rawRecords } from './raw-log.ts';

const SAMPLES = 1000;
/** The search was developed on these authors' sessions. The others are held out. */
const TUNED_AUTHORS = ['p02', 'p03', 'p04', 'p05', 'p07', 'p09'];
const FIRST_SCREEN = 10;

const [corpus, scratch] = [corpusFolder(), scratchFolder()];
const logs = join(scratch, 'logs');
const options = { env: { HOME: scratch, OBS_HOME: join(scratch, 'data') }, cwd: scratch };
cpSync(historyFolder(corpus), logs, { recursive: true });
const { sessions } = await scorePaths([logs], options);
/** A resumed session repeats messages, so one can be in several. */
const sessionsByUuid = new Map<unknown, string[]>();
for (const { source, session_key } of sessions)
  for (const { record } of rawRecords(source))
    sessionsByUuid.set(record.uuid, [...(sessionsByUuid.get(record.uuid) ?? []), session_key]);
rmSync(logs, { recursive: true });

// The messages come from the labels, and the words from Node's own segmenter, so neither depends on obs.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
const messages = readFileSync(join(corpus, 'messages.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map(({ text, author, uuid }) => ({
    isTuned: TUNED_AUTHORS.includes(author),
    keys: (uuid && sessionsByUuid.get(uuid)) ?? [],
    words: Array.from(segmenter.segment(text)).flatMap(({ segment, isWordLike }) => (isWordLike ? segment : [])),
  }))
  .filter(({ keys, words }) => keys.length > 0 && words.length > 0);

for (const isTuned of [true, false]) {
  const random = seededRandom(1);
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
  const own = messages.filter((message) => message.isTuned === isTuned);
  const ranks: number[] = [];
  while (ranks.length < SAMPLES) {
    const { keys, words } = pick(own);
    const word = pick(words);
    const { matches } = await searchSessions(word, { ...options, scan: false });
    ranks.push([...new Set(matches.map(({ session_key }) => session_key))].findIndex((key) => keys.includes(key)));
    if (ranks.at(-1) === -1) console.log(`  missed "${word}" in ${keys[0]}`);
  }
  const found = ranks.filter((rank) => rank >= 0);
  console.log(
    `${isTuned ? 'Tuned' : 'Held out'}, ${own.length} messages: ${found.length} of ${SAMPLES} words found their session, ` +
      `${found.filter((rank) => rank < FIRST_SCREEN).length} among the first ${FIRST_SCREEN}`,
  );
}
