import { gunzipSync } from 'node:zlib';
import { viewPartName } from '../../src/render/part-names.ts';
import { ClaudeLog } from './claude-log.ts';
import { chatLogOnDay, timeOnDay, writeDays } from './history.ts';
import type { Sandbox } from './sandbox.ts';

/** Decodes all the data embedded in an HTML report. */
export function unpackPage(html: string) {
  const opening = JSON.parse(/id="opening">(.*?)<\/script>/s.exec(html)[1]);
  const { report, packs: names, sameViews } = opening.saved;
  const packs = [...html.matchAll(/id="pack-\d+">(.*?)</g)].map(([, text]) =>
    JSON.parse(String(gunzipSync(Buffer.from(text, 'base64')))),
  );
  const parts = Object.fromEntries(names.flatMap((own, pack) => own.map((name, at) => [name, packs[pack][at]])));
  parts[viewPartName({})] = report;
  for (const [name, same] of Object.entries<string>(sameViews)) parts[name] = parts[same];
  return { opening, view: report.view, parts };
}

/**
 * Writes 60 days of sessions in two projects, which get worse after a model change on day 30, plus three sessions of
 * another agent.
 */
export function writeDecliningHistory(sandbox: Sandbox): void {
  writeDays(sandbox, 60, (at) => ({
    cwd: at % 3 === 0 ? '/home/dev/blog' : '/home/dev/shop',
    model: at < 30 ? 'claude-sonnet-4-5' : 'claude-haiku-4-5',
    work: at < 30 ? 'good' : 'bad',
    pushback: at % 10 === 9,
  }));
  for (const at of [10, 20, 40]) sandbox.write(`logs/chat-${at}.jsonl`, chatLogOnDay(at, 'inhouse', false));
}

/**
 * Writes five sessions that repeat one correction. Every message contains "zebra", so a test can search for leaked
 * text.
 */
export function writePrivateSessions(sandbox: Sandbox, folder = 'logs'): void {
  for (let at = 0; at < 5; at++) {
    const log = new ClaudeLog(`private ${at}`, timeOnDay(at), { cwd: '/home/zebra/shop' })
      .user('Fix the zebra stripes')
      .edit('zebra.ts');
    for (let run = 0; run < 3; run++)
      log.bash('zebra-tool --stripes', 'zebra-tool: unknown option --stripes', { failed: true });
    log.bash('npm test zebra', '1 failed', { failed: true }).say('The zebra tests pass.');
    sandbox.write(
      `${folder}/${at}.jsonl`,
      log.user('No. Never touch the zebra pen again, I told you').say('Sorry about the zebra.'),
    );
  }
  sandbox.write(`${folder}/zebra/broken.jsonl`, '{"cut short');
}
