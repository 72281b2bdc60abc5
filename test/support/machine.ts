import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ClaudeLog } from './claude-log.ts';
import { Sandbox } from './sandbox.ts';

export const PRIVATE_REQUEST = 'Draft the letter about the merger';
export const EACH_SESSION_GUARD = { guards: [{ metric: 'fitness', min: 0.7, each_session: true }] };

/** A sandbox with helpers to create repositories and agent sessions in them. */
export class Machine extends Sandbox {
  private count = 0;

  createRepository(name = 'campsite', settings?: object): string {
    mkdirSync(this.path(`${name}/.git`), { recursive: true });
    if (settings) this.write(`${name}/obs.config.json`, JSON.stringify(settings));
    return this.path(name);
  }

  startSession(cwd: string, { days = 2, request = 'Add a late checkout option' } = {}): ClaudeLog {
    const start = new Date(Date.now() - days * 86_400_000 - 600_000).toISOString();
    return new ClaudeLog(`${this.folder} ${++this.count}`, start, { cwd }).user(request);
  }

  finishedSession(
    cwd: string,
    { passes = true, ...options }: { passes?: boolean; days?: number; request?: string } = {},
  ): ClaudeLog {
    return this.startSession(cwd, options).edit('src/checkout.ts').test(passes).say('The option is in place.');
  }

  /** Returns the parent's log and the log of the sub-agent that did all the work. */
  delegatedSession(cwd: string, passes: boolean, days = 2): [ClaudeLog, ClaudeLog] {
    const parent = this.startSession(cwd, { days }).call('Task', { description: 'Add it', prompt: 'Add the option' });
    const common = { cwd, isSidechain: true, agentId: 'a1', sessionId: parent.sessionId };
    const subAgent = new ClaudeLog(`${parent.sessionId} helper`, parent.records.at(-1).timestamp, common);
    subAgent.user('Add the option').edit('src/checkout.ts').test(passes).say('Added.');
    parent
      .result('Added.', { seconds: 60, extra: { toolUseResult: { agentId: 'a1' } } })
      .say('The option is in place.');
    return [parent, subAgent];
  }

  /** Writes a transcript where Claude Code would, with its mtime set to the end of the session. */
  saveLog(log: ClaudeLog, subAgent?: ClaudeLog): string {
    const name = `.claude/projects/${String(log.records[0].cwd).replace(/\W/g, '-')}/${log.sessionId}`;
    const path = this.write(`${name}.jsonl`, log);
    const end = new Date(log.records.at(-1).timestamp);
    utimesSync(path, end, end);
    if (subAgent) this.write(`${name}/subagents/agent-a1.jsonl`, subAgent);
    return path;
  }

  /** Saves five sessions that contain the same correction. */
  saveRepeatedCorrection(cwd: string): string[] {
    return [2, 3, 4, 5, 6].map((days) =>
      this.saveLog(
        this.finishedSession(cwd, { days }).user('no, use pnpm, not npm').edit('src/a.ts').test(true).say('Changed.'),
      ),
    );
  }

  symlink(name: string, target: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    symlinkSync(target, this.path(name));
  }

  optionsIn(cwd: string) {
    return { env: this.env, cwd };
  }

  async exitCodeOf(args: string[], cwd = this.folder): Promise<number | null> {
    return (await this.obs(args, { cwd })).status;
  }

  filesContaining(name: string, words: string): string[] {
    return readdirSync(this.path(name), { recursive: true, encoding: 'utf8' }).filter((each) => {
      const path = join(this.path(name), each);
      return statSync(path).isFile() && readFileSync(path).includes(words);
    });
  }

  modeOf(name: string): number {
    return statSync(this.path(name)).mode & 0o777;
  }
}
