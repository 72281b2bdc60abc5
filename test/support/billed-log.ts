import { ClaudeLog } from './claude-log.ts';

export interface Billed {
  model?: string;
  input?: number;
  write?: number;
  read?: number;
  output?: number;
  /** More fields of `usage`. */
  usage?: Record<string, unknown>;
  /** Seconds since the record before. */
  after?: number;
}

/** A session with one request, answered by responses with exactly these tokens. */
export function billedLog(name: string, responses: Billed[], start = '2026-03-20T10:00:00Z', common = {}): ClaudeLog {
  const log = new ClaudeLog(name, start, common).user('Explain how the cart total is rounded');
  for (const [at, each] of responses.entries()) {
    const { model = 'claude-opus-4-7', input = 0, write = 0, read = 0, output = 0, after = 1 } = each;
    const usage = {
      input_tokens: input,
      cache_creation_input_tokens: write,
      cache_read_input_tokens: read,
      output_tokens: output,
      ...each.usage,
    };
    const content = [{ type: 'text', text: 'It is rounded half up.' }];
    const message = { id: `msg_${name}_${at}`, role: 'assistant', model, usage, content, stop_reason: 'end_turn' };
    log.wait(after).add({ type: 'assistant', message });
  }
  return log;
}
