import { uuidFrom } from '../../support/claude-log.ts';

export const FOLDER = '/home/dev/shop';
export const MODEL = 'model-one';
/** Each writer puts this text where its agent injects content into user messages. */
export const INJECTED_TEXT = 'No, that is wrong, stop: text that the harness wrote';

export type Fields = Record<string, unknown>;

interface Timed {
  id: string;
  /** ISO timestamps. For a tool call, `end` is the time of its result. */
  time: string;
  end: string;
}

/** `prompt` includes the `cached` tokens. */
export interface Tokens {
  prompt: number;
  cached: number;
  output: number;
}

export type Tool =
  | { tool: 'shell'; command: string }
  | { tool: 'read'; path: string }
  | { tool: 'edit'; path: string; before: string; after: string };
export type Call = Timed & Tool & { kind: 'call'; tokens: Tokens; output: string; code: number };
export type Reply = Timed & { kind: 'reply'; tokens: Tokens; text: string };
export type Action = Call | Reply | (Timed & { kind: 'prompt'; text: string }) | (Timed & { kind: 'interruption' });

/** A format-independent session. Each `Writer` turns it into one agent's log format. */
export class SessionScript {
  readonly actions: Action[] = [];
  readonly id: string;
  readonly start: string;
  private clock: number;
  private promptSize = 9000;
  private cached = 0;

  constructor(name = 'work', start = '2026-03-02T10:00:00.000Z') {
    this.id = uuidFrom(name);
    this.start = start;
    this.clock = Date.parse(start);
  }

  private advanceClock(wait: number, lasts = 0): Timed {
    const time = new Date(this.clock + wait * 1000).toISOString();
    this.clock += (wait + lasts) * 1000;
    return { id: uuidFrom(`${this.id} ${this.actions.length}`), time, end: new Date(this.clock).toISOString() };
  }

  private nextTokens(added: number): Tokens {
    const tokens = { prompt: this.promptSize, cached: this.cached, output: 120 };
    this.cached = this.promptSize;
    this.promptSize += tokens.output + added;
    return tokens;
  }

  private add(action: Action): this {
    this.actions.push(action);
    return this;
  }

  private call(tool: Tool, output: string, code = 0): this {
    return this.add({
      kind: 'call',
      ...this.advanceClock(12, 18),
      ...tool,
      tokens: this.nextTokens(1500),
      output,
      code,
    });
  }

  ask(text: string): this {
    return this.add({ kind: 'prompt', ...this.advanceClock(this.actions.length > 0 ? 60 : 0), text });
  }

  say(text: string): this {
    return this.add({ kind: 'reply', ...this.advanceClock(12), tokens: this.nextTokens(0), text });
  }

  run(command: string, output: string, code = 0): this {
    return this.call({ tool: 'shell', command }, output, code);
  }

  read(file: string): this {
    return this.call({ tool: 'read', path: `${FOLDER}/${file}` }, 'export const total = sum(prices);');
  }

  edit(file: string, before: string, after: string): this {
    return this.call({ tool: 'edit', path: `${FOLDER}/${file}`, before, after }, 'Done');
  }

  interrupt(): this {
    return this.add({ kind: 'interruption', ...this.advanceClock(3) });
  }

  get tokens(): Tokens {
    const all = this.actions.flatMap((action) => ('tokens' in action ? action.tokens : []));
    const sum = (key: keyof Tokens) => all.reduce((total, tokens) => total + tokens[key], 0);
    return { prompt: sum('prompt'), cached: sum('cached'), output: sum('output') };
  }

  /** Converts each action to records with the handler for its kind. */
  map(of: { [Kind in Action['kind']]: (action: Extract<Action, { kind: Kind }>) => Fields | Fields[] }): Fields[] {
    return this.actions.flatMap((action) => of[action.kind](action as never));
  }
}

export interface Writer {
  format: string;
  agent: string;
  /** Relative to the home folder. It is the agent's default location, if the agent has one. */
  path(work: SessionScript): string;
  isInDefaultFolder?: true;
  /**
   * What the format does not record. A headless stream may lack the `prompts`, and has no `people` who could reply. With
   * `task tokens` missing, it has only the session's total.
   */
  lacks?: (
    | 'prompts'
    | 'people'
    | 'times'
    | 'response times'
    | 'tokens'
    | 'task tokens'
    | 'results'
    | 'exit codes'
    | 'interruptions'
    | 'folder'
  )[];
  /** One record per line. A single-document format has just one. */
  records(work: SessionScript): Fields[];
}

/** A call's arguments. The second parameter overrides the argument names of reads and edits. */
export function argumentsOf(call: Call, [path, before, after] = ['file_path', 'old_string', 'new_string']): Fields {
  if (call.tool === 'shell') return { command: call.command };
  return { [path]: call.path, ...(call.tool === 'edit' && { [before]: call.before, [after]: call.after }) };
}

export function textBlocks(text: string, type = 'text'): Fields[] {
  return [{ type, text }];
}

export function cartFixSession(name?: string, start?: string): SessionScript {
  return new SessionScript(name, start)
    .ask('Fix the rounding of the cart total')
    .run('npm test', 'Tests  1 failed | 41 passed (42)', 1)
    .read('src/cart.ts')
    .edit('src/cart.ts', 'sum(prices)', 'round(sum(prices))')
    .run('npm test', 'Tests  42 passed (42)')
    .say('The cart total is now rounded to whole cents.');
}
