import { causeOf, UserError } from '../../base/errors.ts';
import { round } from '../../base/numbers.ts';
import { loadClassifier } from '../../pipeline/classify.ts';
import { renderVerdict } from '../../render/verdict.ts';
import { parseMessageLine } from '../../signals/message-line.ts';
import type { Message } from '../../signals/signal.ts';
import type { CommonFlags } from '../flags.ts';
import { EXIT, printError, printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { printPage } from '../terminal.ts';

/** `readline` would also split at a lone carriage return and, from Node 22, at U+2028. */
async function* stdinLines(): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unfinished = '';
  for await (const chunk of process.stdin) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
  yield unfinished;
}

/** Yields null for a bad line, after reporting it. */
async function* stdinMessages(): AsyncGenerator<Message | null> {
  if (process.stdin.isTTY) throw new UserError('give a message as an argument, or pipe in one a line');
  let number = 0;
  for await (const line of stdinLines()) {
    number++;
    if (line.trim() === '') continue;
    try {
      yield parseMessageLine(line.trim());
    } catch (error) {
      printError(`stdin, line ${number}: ${causeOf(error)}`);
      process.exitCode = EXIT.unable;
      yield null;
    }
  }
}

export async function run(texts: string[], flags: CommonFlags): Promise<void> {
  const classifier = await withRunOptions(flags, loadClassifier);
  const messages =
    texts.length > 0 ? texts.map((text) => ({ text, first: false, previousReply: '' })) : stdinMessages();
  for await (const message of messages) {
    if (!process.stdout.writable) return;
    const [verdict] = message ? await classifier.classify([message]) : [];
    // A bad line still gets a line of output, so that the results stay in step with the input.
    const { signal = null, confidence = null, opens = null } = verdict ?? {};
    if (flags.json) printJson({ signal, confidence: round(confidence), opens }, 0);
    else if (message && verdict) printPage((page) => renderVerdict(page, message, verdict));
  }
}
