import type { ClaudeLog } from './claude-log.ts';
import type { Sandbox } from './sandbox.ts';

/** Calls the built `obs hook` the way Claude Code does, for one session. */
export class HookCaller {
  readonly transcript: string;
  private readonly sandbox: Sandbox;
  private readonly log: ClaudeLog;

  constructor(sandbox: Sandbox, log: ClaudeLog) {
    this.sandbox = sandbox;
    this.log = log;
    this.transcript = this.flush();
  }

  /** Writes the current log to the transcript file. */
  flush(): string {
    return this.sandbox.write(`logs/${this.log.sessionId}.jsonl`, this.log);
  }

  payload(hook_event_name: string | undefined, fields: object = {}): string {
    const common = { session_id: this.log.sessionId, transcript_path: this.transcript, cwd: this.sandbox.folder };
    return JSON.stringify({ ...common, permission_mode: 'default', hook_event_name, ...fields });
  }

  /** Returns stdout. Throws on a non-zero exit code or any output on stderr. */
  async send(event: string | undefined, fields: object = {}, args = ['--nudges'], env = {}): Promise<string> {
    const { status, stdout, stderr } = await this.sandbox.obsProcess(['hook', ...args], {
      input: this.payload(event, fields),
      env,
    });
    if (status !== 0 || stderr !== '') throw new Error(`exit code ${status}: ${stderr}`);
    return stdout;
  }

  /** The nudge that the hook gave the agent, or null. */
  async nudgeFor(event: string, fields: object = {}, env = {}): Promise<string | null> {
    const stdout = await this.send(event, fields, ['--nudges'], env);
    return stdout === '' ? null : JSON.parse(stdout).hookSpecificOutput.additionalContext;
  }

  statusLine(env = {}): Promise<string> {
    return this.send(undefined, { workspace: { current_dir: this.sandbox.folder } }, ['statusline'], env);
  }
}

export async function hookStatus(sandbox: Sandbox) {
  return JSON.parse((await sandbox.obs(['doctor', '--json'])).stdout).hooks;
}
