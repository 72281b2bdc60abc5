import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ClaudeLog } from './claude-log.ts';
import { Sandbox } from './sandbox.ts';

export const PRIVATE = 'Draft the letter about the merger';
export const EACH_SESSION = { guards: [{ metric: 'fitness', min: 0.7, each_session: true }] };

/** A sandbox with repositories, and the sessions that ran in them. */
export class Machine extends Sandbox {
  private count = 0;

  repository(name = 'campsite', settings?: object): string {
    mkdirSync(this.path(`${name}/.git`), { recursive: true });
    if (settings) this.write(`${name}/obs.config.json`, JSON.stringify(settings));
    return this.path(name);
  }

  asked(cwd: string, { days = 2, request = 'Add a late checkout option' } = {}): ClaudeLog {
    const start = new Date(Date.now() - days * 86_400_000 - 600_000).toISOString();
    return new ClaudeLog(`${this.folder} ${++this.count}`, start, { cwd }).user(request);
  }

  worked(
    cwd: string,
    { passes = true, ...options }: { passes?: boolean; days?: number; request?: string } = {},
  ): ClaudeLog {
    return this.asked(cwd, options).edit('src/checkout.ts').test(passes).say('The option is in place.');
  }

  /** The parent's log, and that of the sub-agent that did all the work. */
  delegated(cwd: string, passes: boolean, days = 2): [ClaudeLog, ClaudeLog] {
    const parent = this.asked(cwd, { days }).call('Task', { description: 'Add it', prompt: 'Add the option' });
    const common = { cwd, isSidechain: true, agentId: 'a1', sessionId: parent.sessionId };
    const helper = new ClaudeLog(`${parent.sessionId} helper`, parent.records.at(-1).timestamp, common);
    helper.user('Add the option').edit('src/checkout.ts').test(passes).say('Added.');
    parent
      .result('Added.', { seconds: 60, extra: { toolUseResult: { agentId: 'a1' } } })
      .say('The option is in place.');
    return [parent, helper];
  }

  /** Puts a transcript where Claude Code does, last written when it ends. */
  log(log: ClaudeLog, helper?: ClaudeLog): string {
    const name = `.claude/projects/${String(log.records[0].cwd).replace(/\W/g, '-')}/${log.sessionId}`;
    const path = this.write(`${name}.jsonl`, log);
    const end = new Date(log.records.at(-1).timestamp);
    utimesSync(path, end, end);
    if (helper) this.write(`${name}/subagents/agent-a1.jsonl`, helper);
    return path;
  }

  /** Five sessions with one recurring correction. */
  teach(cwd: string): string[] {
    return [2, 3, 4, 5, 6].map((days) =>
      this.log(this.worked(cwd, { days }).user('no, use pnpm, not npm').edit('src/a.ts').test(true).say('Changed.')),
    );
  }

  link(name: string, target: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    symlinkSync(target, this.path(name));
  }

  in(cwd: string) {
    return { env: this.env, cwd };
  }

  exitOf(args: string[], cwd = this.folder): number | null {
    return this.obs(args, { cwd }).status;
  }

  /** The files under a folder that have these words in them. */
  holding(name: string, words: string): string[] {
    return readdirSync(this.path(name), { recursive: true, encoding: 'utf8' }).filter((each) => {
      const path = join(this.path(name), each);
      return statSync(path).isFile() && readFileSync(path).includes(words);
    });
  }

  modeOf(name: string): number {
    return statSync(this.path(name)).mode & 0o777;
  }
}
