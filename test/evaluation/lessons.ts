import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../src/base/group.ts';
import { round } from '../../src/base/numbers.ts';
import { excerpt } from '../../src/base/one-line.ts';
import { COMMON_LESSONS } from '../../src/lessons/common-lessons.ts';
import { DecisionHistory } from '../../src/lessons/decision-history.ts';
import { commonPatternId, groupIntoPatterns } from '../../src/lessons/grouping.ts';
import type { FailureEntry } from '../../src/lessons/records.ts';
import { findLastingTeachings, type MessageTone, messageToneFromVerdict } from '../../src/lessons/teaching.ts';
import { extractTypedSentences } from '../../src/lessons/user-sentences.ts';
import { MAX_STORED_MESSAGE_CHARS } from '../../src/signals/signal.ts';
import { corpusFolder, foldsByAuthor, labelledMessages } from './corpus.ts';
import { defaultEngine } from './engines.ts';
import { train } from './training.ts';

const IMPLIED = 'run-checks-before-done';
const corpus = corpusFolder();
const labels = new Map(
  readFileSync(join(corpus, 'kinds.tsv'), 'utf8')
    .split('\n')
    .map((line) => line.split('\t'))
    .map(([line, kind, lesson]) => [Number(line) - 1, { kind, slug: lesson || undefined }]),
);
let session = 0;
const messages = labelledMessages(corpus).map((message, at) => {
  session += Number(message.first);
  return { ...message, ...labels.get(at), id: String(at), session };
});

// Classify each author's messages with a classifier trained without that author.
const tones = new Map<string, MessageTone>();
for (const fold of foldsByAuthor(messages, 5)) {
  const verdicts = await train(fold.train).classifier.classify(fold.test);
  for (const [at, { id, first }] of fold.test.entries())
    tones.set(id, messageToneFromVerdict(first ? undefined : verdicts[at]));
}

const entries = messages.map((message) => {
  const [text, tone] = [excerpt(message.text, MAX_STORED_MESSAGE_CHARS), tones.get(message.id) ?? 'request'];
  const source: FailureEntry['source'] = tone === 'complaint' ? 'pushback' : 'instruction';
  const teachings = findLastingTeachings(extractTypedSentences(message.text), text, tone);
  return {
    ...message,
    text,
    source,
    teachings,
    topic: null,
    placements: [] as FailureEntry['placements'],
    grouped: false,
  };
});
const { embedder } = defaultEngine('calibrated').builtin;
const byAuthor = [...groupBy(entries, ({ author }) => author).values()];
const patterns = byAuthor.flatMap((own) => {
  const history = new DecisionHistory([]);
  history.mergeDuplicates(groupIntoPatterns(own, (word) => embedder.rarityOf(word)).toMerge);
  const members = own.flatMap((entry) =>
    entry.placements.map(({ pattern, sentence }) => ({ ...entry, sentence, pattern })),
  );
  return [...groupBy(members, ({ pattern }) => history.resolveId(pattern)).values()].filter(
    (each) => new Set(each.map((member) => member.session)).size > 1,
  );
});

if (process.argv.includes('--read')) {
  for (const members of patterns) {
    const lesson = COMMON_LESSONS.find(({ id }) => commonPatternId(id) === members[0].pattern);
    console.log(`${members[0].author}: ${lesson?.title ?? "the user's own"}`);
    for (const { sentence, text, slug, kind } of members)
      console.log(`  ${excerpt(sentence || text, 140)} (${slug ?? kind ?? 'no label'})`);
  }
}

const lessons = byAuthor.flatMap((own) => [
  ...groupBy(
    own.filter(({ slug }) => slug),
    ({ slug }) => slug,
  ).values(),
]);
const share = (count: number, of: number) => `${count} of ${of} (${round(count / of, 2)})`;
const coversLesson = (members: (typeof patterns)[number], lesson: (typeof lessons)[number]) =>
  members.filter(({ id }) => lesson.some((message) => message.id === id)).length >= 2;
const recall = (some: typeof lessons) =>
  share(some.filter((lesson) => patterns.some((members) => coversLesson(members, lesson))).length, some.length);
const large = lessons.filter((lesson) => lesson.length >= 3);
console.table({
  'lessons of 3 or more messages found': recall(large),
  'without the implied one about checks': recall(large.filter(([{ slug }]) => slug !== IMPLIED)),
  'of those that span two sessions': recall(
    large.filter((lesson) => new Set(lesson.map((each) => each.session)).size > 1),
  ),
  'all labelled lessons found': recall(lessons),
  'patterns with two messages of one labelled lesson': share(
    patterns.filter((members) => lessons.some((lesson) => coversLesson(members, lesson))).length,
    patterns.length,
  ),
});

console.table(
  COMMON_LESSONS.flatMap(({ id, kind }) => {
    const kinds = entries.flatMap((entry) => (entry.teachings.some(({ lesson }) => lesson === id) && entry.kind) || []);
    const [commonest = ''] = [...groupBy(kinds, (each) => each)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
    const precision = share(kinds.filter((each) => each === (kind ?? commonest)).length, kinds.length);
    return kinds.length === 0 ? [] : { lesson: id, kind: kind ?? `(${commonest}, not shown)`, precision };
  }),
);
