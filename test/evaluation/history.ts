import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mean, median } from 'simple-statistics';
import { distinctTasks, type TaskInSession } from '../../src/analysis/distinct-tasks.ts';
import { groupBy } from '../../src/base/group.ts';
import { round } from '../../src/base/numbers.ts';
import { healthReport, type SessionMetrics, scorePaths } from '../../src/index.ts';
import { isHumanMessage } from '../../src/session/session.ts';
import { isPushback } from '../../src/signals/signal.ts';
import { discover } from '../../src/sources/discover.ts';
import { corpusFolder, foldsByAuthor, historyFolder, labelledMessages, scratchFolder } from './corpus.ts';
import { defaultEngine, scoreAll } from './engines.ts';
import { auc, rankCorrelation } from './measures.ts';
import { expectedBilledTokens, isMachineText, rawRecords } from './raw-log.ts';
import { train } from './training.ts';

const corpus = corpusFolder();
const history = historyFolder(corpus);
const paths = [history, join(corpus, 'transcripts', 'claude-code')];
const { transcripts } = discover(paths);
const labels = labelledMessages(corpus, history);
const results: Record<string, { measured: string | number; target: string; met: boolean }> = {};

function recordResult(name: string, measured: string | number, target: string, met: boolean) {
  results[name] = { measured: typeof measured === 'number' ? round(measured, 3) : measured, target, met };
}

async function scoreFromScratch() {
  const home = scratchFolder();
  const result = await scorePaths(paths, { env: { OBS_HOME: home }, cwd: home });
  const folder = join(home, 'metrics');
  const bytes = readdirSync(folder).map((name) => name + readFileSync(join(folder, name), 'utf8'));
  return { ...result, home, bytes: bytes.join() };
}

const first = await scoreFromScratch();
const same = (await scoreFromScratch()).bytes === first.bytes;
recordResult('sessions scored', first.sessions.length, 'no error', first.errors.length === 0);
recordResult('a second run gives the same bytes', String(same), 'true', same);

const sameTokens = (a: object, b: object) => JSON.stringify(a) === JSON.stringify(b);
const filesOf = new Map(transcripts.map(({ path, relatedFiles }) => [path, [path, ...relatedFiles]]));
const wrong = first.sessions.filter(
  ({ source, totals }) => !sameTokens(totals.tokens, expectedBilledTokens(filesOf.get(source) ?? [])),
);
recordResult('sessions with wrong billed tokens', wrong.length, '0', wrong.length === 0);
const report = await healthReport({ days: 10_000, scan: false, env: { OBS_HOME: first.home }, cwd: first.home });
const reportIsRight = sameTokens(report.billed_tokens, expectedBilledTokens([...filesOf.values()].flat()));
recordResult('billed tokens across the report are right', String(reportIsRight), 'true', reportIsRight);

const uuidAt = new Map<string, string>();
const messageUuids = new Set<string | undefined>();
const labelledWords = new Map(labels.map(({ uuid, text }) => [uuid, text.match(/\p{L}+/gu)?.slice(0, 20)]));
const repeatedOrRewound = new Set<string | undefined>();
let messages = 0;
let machineMade = 0;
for (const { path, format, relatedFiles } of transcripts) {
  const records = new Map(rawRecords(path).map(({ line, record }) => [line, record]));
  // The corpus labels two prompts of headless runs. Skip them, because obs reads those as intents, not messages.
  for (const [line, record] of records) if (record.entrypoint !== 'sdk-cli') uuidAt.set(`${path}:${line}`, record.uuid);
  const read = format.read(path, relatedFiles).events.filter(isHumanMessage);
  const lineOf = new Map([...records].flatMap(([line, { uuid }]) => (uuid ? [[uuid, line] as const] : [])));
  // The corpus also labels each sending of a message that was sent again, and a message that was rewound.
  for (const [line, { uuid, parentUuid }] of records) {
    const before = read.findLast((each) => each.line < line)?.text ?? '';
    const words = labelledWords.get(uuid);
    const next = read.find((each) => each.line > line);
    const nextParent = next && records.get(next.line)?.parentUuid;
    const isRewound = nextParent === parentUuid || (lineOf.get(nextParent) ?? line) < line;
    if (words && (isRewound || words.every((word) => before.includes(word)))) repeatedOrRewound.add(uuid);
  }
  for (const { line, text } of read) {
    messages++;
    messageUuids.add(uuidAt.get(`${path}:${line}`));
    if (isMachineText(records.get(line) ?? {}, text)) machineMade++;
  }
}
recordResult('machine-made text among messages', `${machineMade} of ${messages}`, '0', machineMade === 0);
const uuids = new Set(uuidAt.values());
const findable = labels.filter(({ uuid }) => uuid && uuids.has(uuid));
const unread = findable.filter(({ uuid }) => !messageUuids.has(uuid));
const missed = unread.filter(({ uuid }) => !repeatedOrRewound.has(uuid)).length;
const unreadText = `${missed} of ${findable.length}, and ${unread.length - missed} sent again or rewound`;
recordResult('labelled messages not read as messages', unreadText, '0', missed === 0);

const labelOf = new Map(findable.map((label) => [label.uuid, label]));

function evaluateRanking(name: string, sessions: SessionMetrics[]) {
  const entries = distinctTasks(sessions);
  const fitness = (some: TaskInSession[]) => some.map(({ task }) => task.overall_fitness);
  const correlation = rankCorrelation(
    fitness(entries),
    entries.map(({ task }) => task.tool_calls),
  );
  recordResult(`${name}: rank correlation with tool calls`, correlation, 'within ±0.2', Math.abs(correlation) <= 0.2);

  const labelsAt = ({ session }: TaskInSession, lines: number[]) =>
    lines.flatMap((line) => labelOf.get(uuidAt.get(`${session.source}:${line}`)) ?? []);
  const signalLabels = (entry: TaskInSession) =>
    labelsAt(
      entry,
      entry.task.user_signals.map(({ line }) => line),
    );
  const labelled = entries.filter(
    (entry) => labelsAt(entry, [entry.task.line]).length + signalLabels(entry).length > 0,
  );
  const sides = groupBy(labelled, (entry) => signalLabels(entry).some(({ signal }) => isPushback(signal)));
  const [pushedBack = [], rest = []] = [sides.get(true), sides.get(false)];
  const area = auc(fitness(pushedBack), fitness(rest));
  recordResult(
    `${name}: AUC, ${pushedBack.length} tasks with pushback, ${rest.length} without`,
    area,
    '0.75 or more',
    area >= 0.75,
  );
}

// The shipped classifier was trained on these labels, so also score each author with a classifier trained without them.
const engine = defaultEngine('calibrated');
const authorOf = (path: string) => path.slice(history.length + 1).split(/[\\/]/)[0];
const inHistory = transcripts.filter(({ path }) => path.startsWith(history));
const heldOut: SessionMetrics[] = [];
for (const fold of foldsByAuthor(labels, 5)) {
  const { classifier, embedder } = train(fold.train);
  const authors = new Set(fold.test.map(({ author }) => author));
  heldOut.push(
    ...(await scoreAll(
      inHistory.filter(({ path }) => authors.has(authorOf(path))),
      { ...engine, modelsFor: async () => ({ classifier, embedder }) },
    )),
  );
}
evaluateRanking('held-out authors', heldOut);
evaluateRanking('shipped fit', first.sessions);
console.table(results);

const withoutFeedback = distinctTasks(first.sessions).filter(
  ({ task }) => task.pushback_count + task.positive_count === 0,
);
console.log("Tasks with no person's verdict, by outcome");
console.table(
  [...groupBy(withoutFeedback, ({ task }) => task.outcome)].map(([outcome, group]) => ({
    outcome,
    tasks: group.length,
    fitness: round(mean(group.map(({ task }) => task.overall_fitness)), 3),
  })),
);
console.log(
  'median fitness of all',
  report.total_tasks,
  'tasks:',
  median(distinctTasks(first.sessions).map(({ task }) => task.overall_fitness)),
);
console.log(report.outcomes, Object.fromEntries(report.common_antipatterns.map(({ id, count }) => [id, count])));
if (Object.values(results).some(({ met }) => !met)) process.exitCode = 1;
