import { createHash } from 'node:crypto';

type Fields = Record<string, unknown>;

export interface StepOptions {
  failed?: boolean;
  seconds?: number;
  /** How many tokens the call and its result add to the prompt. */
  tokens?: number;
  say?: string;
  extra?: Fields;
}

export function uuidFrom(seed: string): string {
  const hex = createHash('sha256').update(seed).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Builds a Claude Code transcript record by record, with realistic timestamps and a growing prompt size. */
export class ClaudeLog {
  readonly records: Fields[] = [];
  readonly sessionId: string;
  model = 'claude-sonnet-4-5';
  lastCallId = '';
  private readonly name: string;
  private readonly commonFields: Fields;
  private clock: number;
  private promptSize = 12_000;
  private cached = 0;

  constructor(name: string, start = '2026-03-02T10:00:00Z', common: Fields = {}) {
    this.name = name;
    this.sessionId = uuidFrom(name);
    this.clock = Date.parse(start);
    this.commonFields = {
      isSidechain: false,
      cwd: '/home/dev/shop',
      sessionId: this.sessionId,
      version: '2.1.120',
      ...common,
    };
  }

  wait(seconds: number): this {
    this.clock += seconds * 1000;
    return this;
  }

  private id(prefix: string): string {
    return prefix + uuidFrom(`${this.name} ${prefix} ${this.records.length}`).replaceAll('-', '').slice(0, 20);
  }

  add(fields: Fields): this {
    const parentUuid = this.records.at(-1)?.uuid ?? null;
    const uuid = uuidFrom(`${this.name} ${this.records.length}`);
    this.records.push({
      parentUuid,
      ...this.commonFields,
      uuid,
      timestamp: new Date(this.clock).toISOString(),
      ...fields,
    });
    return this;
  }

  user(content: unknown, fields: Fields = {}): this {
    return this.wait(this.records.length > 0 ? 40 : 0).add({
      type: 'user',
      message: { role: 'user', content },
      ...fields,
    });
  }

  /** Adds one response. Claude Code writes a separate line for each content block. */
  respond(blocks: Fields[], output = 80): this {
    const usage = {
      input_tokens: 4,
      cache_creation_input_tokens: this.promptSize - this.cached - 4,
      cache_read_input_tokens: this.cached,
      output_tokens: output,
    };
    const message = { id: this.id('msg_'), role: 'assistant', model: this.model, usage };
    const stop_reason = blocks.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn';
    this.wait(4);
    for (const block of blocks) this.add({ type: 'assistant', message: { ...message, content: [block], stop_reason } });
    this.cached = this.promptSize - 4;
    this.promptSize += output;
    return this;
  }

  say(text: string): this {
    return this.respond([{ type: 'text', text }], 20 + Math.round(text.length / 4));
  }

  call(name: string, input: Fields, say?: string): this {
    this.lastCallId = this.id('toolu_');
    const call = { type: 'tool_use', id: this.lastCallId, name, input };
    return this.respond(say ? [{ type: 'text', text: say }, call] : [call]);
  }

  result(content: string, { failed = false, seconds = 1, tokens = 500, extra = {} }: StepOptions = {}): this {
    this.promptSize += Math.max(0, tokens - 80);
    const block = { type: 'tool_result', tool_use_id: this.lastCallId, content, ...(failed && { is_error: true }) };
    return this.wait(seconds).add({ type: 'user', message: { role: 'user', content: [block] }, ...extra });
  }

  step(name: string, input: Fields, output: string, options: StepOptions = {}): this {
    return this.call(name, input, options.say).result(output, options);
  }

  bash(command: string, output = '', options: StepOptions = {}): this {
    return this.step('Bash', { command }, options.failed ? `Exit code 1\n${output}`.trim() : output, options);
  }

  read(path: string, lines = 3, options: StepOptions = {}): this {
    return this.step('Read', { file_path: this.absolutePath(path) }, '…\n'.repeat(lines), options);
  }

  edit(
    path: string,
    before = `old ${this.records.length}`,
    after = `new ${this.records.length}`,
    options: StepOptions = {},
  ): this {
    const input = { file_path: this.absolutePath(path), old_string: before, new_string: after };
    const output = options.failed
      ? '<tool_use_error>String to replace not found in file.</tool_use_error>'
      : 'The file has been updated.';
    return this.step('Edit', input, output, options);
  }

  test(passes: boolean, options: StepOptions = {}): this {
    const output = passes ? 'Tests  42 passed (42)' : 'Tests  2 failed | 40 passed (42)';
    return this.bash('npm test', output, { seconds: 9, ...options, failed: !passes });
  }

  reject(words?: string): this {
    const rest = words ? `To tell you how to proceed, the user said:\n${words}` : 'STOP what you are doing and wait.';
    return this.result(`The user doesn't want to proceed with this tool use. ${rest}`, { failed: true });
  }

  interrupt(): this {
    return this.user([{ type: 'text', text: '[Request interrupted by user]' }]);
  }

  private absolutePath(path: string): string {
    return path.startsWith('/') ? path : `${this.commonFields.cwd}/${path}`;
  }

  toString(): string {
    return toJsonLines(this.records);
  }
}

export function toJsonLines(records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
