import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scoreSession } from '../../src/index.ts';
import { redactSecrets } from '../../src/redaction/patterns.ts';
import { scratchFolder } from '../evaluation/corpus.ts';
import { SessionScript, type Writer } from '../sources/formats/session-script.ts';
import { WRITERS } from '../sources/formats/writers/index.ts';
import { toJsonLines } from '../support/claude-log.ts';

/** Each fragment is repeated without its closing delimiter, which makes a vulnerable regex backtrack. */
const FRAGMENTS = [
  ...' \t\n\r0a./\\-_=:"\'`([{<*#@$|&;😀',
  'a ',
  'a.',
  'a/',
  ' \n',
  '$(',
  '${',
  '<a>',
  '```\n',
  '```a\n',
  '\u001b[',
  '\u001b]',
  'or ',
  'not ',
  'test ',
  'error: ',
  'sk-',
  '-eyJ',
  'token=',
  'curl -u ',
  'http://',
  'a:b@',
  '-----BEGIN ',
  '*** Update File: a\n',
  'tools.a(',
  '@a(',
  'sudo ',
  '<system-reminder>',
  '<tool-use><a',
  '<tool-use>',
  '<function=a>',
  'Command: a\n',
  'Exit Code: 1\n',
  'System: [',
  'cd a && ',
  "don't use ",
  'no, ',
  'again. ',
  '"a ',
  'unknown option ',
  '1 passed, ',
  'FAIL a > ',
  '] ',
  'a.test',
  's/a',
  'assert ',
  'can you ',
  'fail ',
  'remove a ',
  '# noqa: ',
];
/** Scoring truncates text before redacting it, so redaction is also timed alone, on the keywords that trigger it. */
const REDACTION_FRAGMENTS = [
  ...FRAGMENTS,
  'key',
  'key ',
  'password: ',
  'password="',
  'password for a ',
  '--token ',
  'token=a1B2c3D4e5 ',
  '<password>',
  'mysql -p',
  'curl -u a:',
  'htpasswd -b ',
  'security -w ',
  'echo a|',
  '://a:',
  '://a/hooks/',
  'ghp_a1',
  'a1.eyJ',
  'Cookie: a=',
  'Cookie:a=b;',
  ':5432:a:a',
  'login a:',
  'a as the key ',
  '|key|token| |--|--| ',
  '|--',
  '(password) values (',
  "(a, token) values (1, '",
  '-----END PRIVATE KEY-----',
  '-----BEGIN PRIVATE KEY----- ',
];
const SESSION_SHAPES: Record<string, (work: SessionScript, at: number) => SessionScript> = {
  'failing runs': (work) => work.run('npm test', '1 failed', 1),
  'edits and failing runs': (work, at) => work.edit(`${at}.ts`, 'a', 'b').run('npm test', '1 failed', 1),
  'undone edits': (work) => work.edit('a.ts', 'a', 'b').edit('a.ts', 'b', 'a'),
  'skipped tests': (work, at) =>
    work.run(`npx jest ${at}`, `FAIL ${at}.test.ts`, 1).edit(`${at}.test.ts`, 'it(', 'it.skip('),
  'loosened tests': (work, at) =>
    work.run('npm test', '1 failed', 1).edit('a.test.ts', `expect(${at}).toBe(1)`, '').run('npm test', '1 passed'),
  'stashes and commits': (work, at) =>
    work.edit(`${at}.ts`, 'a', 'b').run(`git stash; npm test; git stash pop; git add ${at}.ts; git commit`, '1 passed'),
  'scratch files': (work, at) => work.run(`echo a > own${at}.py; python own${at}.py; rm -r folder${at}`, ''),
  'long reads': (work, at) => work.run(`cat ${at}.ts`, '\n'.repeat(1001)),
  misuse: (work, at) => work.run(`tool --x${at}`, 'unknown option', 2),
  corrections: (work) => work.say('Done.').ask('No, that is wrong'),
  tasks: (work, at) => work.run('ls', 'a').say('All tests pass.').ask(`Now add a page number ${at} that lists orders`),
  interruptions: (work) => work.run('ls', 'a').interrupt(),
};
const GROWTH = 4;
/** Linear time grows by `GROWTH` and quadratic time by its square. Runs under `MIN_MS` are mostly noise. */
const [MAX_GROWTH, MIN_MS] = [9, 400];
/** These formats repeat the whole conversation in every record, so the log size is itself quadratic. */
const QUADRATIC_FORMATS = /^(?:otel|chatRequests)$/;

const home = scratchFolder();

async function millisecondsFor(writer: Writer, work: SessionScript): Promise<number> {
  const path = join(home, writer.path(work));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, toJsonLines(writer.records(work)));
  const started = performance.now();
  await scoreSession(path, { env: { HOME: home, OBS_HOME: home }, cwd: home });
  return performance.now() - started;
}

async function checkLinearTime(
  name: string,
  writer: Writer,
  size: number,
  workOf: (size: number) => SessionScript,
): Promise<void> {
  const long = await millisecondsFor(writer, workOf(GROWTH * size));
  if (long < MIN_MS) return;
  const short = await millisecondsFor(writer, workOf(size));
  if (long < MAX_GROWTH * short) return;
  console.log(`${name}: ${Math.round(short)} ms, then ${Math.round(long)} ms`);
  process.exitCode = 1;
}

function millisecondsToRedact(fragment: string, length: number): number {
  const text = fragment.repeat(length / fragment.length);
  const started = performance.now();
  redactSecrets(`${text}!`);
  redactSecrets(`curl mysql | token=${text}@ PRIVATE KEY`);
  return performance.now() - started;
}

for (const fragment of REDACTION_FRAGMENTS) {
  const [short, long] = [millisecondsToRedact(fragment, 250_000), millisecondsToRedact(fragment, GROWTH * 250_000)];
  if (long < MIN_MS || long < MAX_GROWTH * short) continue;
  console.log(`redaction, ${JSON.stringify(fragment)}: ${Math.round(short)} ms, then ${Math.round(long)} ms`);
  process.exitCode = 1;
}
for (const [name, writer] of WRITERS) {
  for (const fragment of FRAGMENTS) {
    await checkLinearTime(`${name}, ${JSON.stringify(fragment)}`, writer, 15_000, (length) => {
      const text = `${fragment.repeat(length / fragment.length)}!`;
      return new SessionScript()
        .ask(text)
        .run(text, text, 1)
        .edit(text, text, `${text}.`)
        .run('npm test', text)
        .say(text)
        .ask(text)
        .say(text);
    });
  }
  for (const [shape, add] of QUADRATIC_FORMATS.test(name) ? [] : Object.entries(SESSION_SHAPES)) {
    await checkLinearTime(`${name}, ${shape}`, writer, 2500, (count) => {
      const work = new SessionScript().ask('Fix the cart');
      for (let at = 0; at < count; at++) add(work, at);
      return work.say('Done.');
    });
  }
}
console.log(process.exitCode ? 'Some times grew faster than their input.' : 'Every time grew in line with its input.');
