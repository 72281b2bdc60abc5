import { errorMessageOf, UserError } from '../../../base/errors.ts';
import { withCommas } from '../../../base/excerpt.ts';
import { round } from '../../../base/numbers.ts';
import { renderSignalVerdict } from '../../../render/verdict.ts';
import type { ExemplarIndex } from '../../../signals/exemplar-index.ts';
import { MessageLineReader, messageWithoutContext } from '../../../signals/message-lines.ts';
import type { Message, SignalVerdict } from '../../../signals/signal.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { EXIT_CODES, formatSafeJson, printError } from '../../../terminal/messages.ts';
import { printPage } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { type ClassifyOptions, withClassifier } from '../classify.ts';

const MAX_LINE_LENGTH = 1_000_000;

/**
 * Yields lines as they arrive. `readline` is not used: it also splits at a lone carriage return and, from Node 22, at
 * U+2028.
 */
async function* readStdinLineBatches(): AsyncGenerator<string[]> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let unfinished = '';
  try {
    for await (const chunk of process.stdin) {
      const lines = (unfinished + decoder.decode(chunk, { stream: true })).split('\n');
      if (lines.some((line) => line.length > MAX_LINE_LENGTH))
        throw new UserError(`a line is longer than ${withCommas(MAX_LINE_LENGTH)} characters, which is the limit`);
      unfinished = lines.pop() ?? '';
      yield lines;
    }
    yield [unfinished + decoder.decode()];
  } catch (error) {
    throw new UserError(`stdin: ${errorMessageOf(error)}`);
  }
}

/** Parses each line of stdin as a message. Reports an invalid line and yields null for it. */
async function* readStdinMessageBatches(): AsyncGenerator<(Message | null)[]> {
  const reader = new MessageLineReader();
  let number = 0;
  for await (const lines of readStdinLineBatches()) {
    yield lines.flatMap((line) => {
      number++;
      try {
        return line.trim() === '' ? [] : [reader.read(line.trim())];
      } catch (error) {
        printError(`stdin, line ${number}: ${errorMessageOf(error)}`);
        process.exitCode = EXIT_CODES.error;
        return [null];
      }
    });
  }
}

/** One line of --json output. An invalid input line still gets one, so that input and output stay aligned. */
function verdictJsonLine(verdict: SignalVerdict | undefined): string {
  const { signal = null, confidence = null, role = null, opens = null, labelled_by } = verdict ?? {};
  return formatSafeJson({ signal, confidence: round(confidence), role, opens, labelled_by }, 0);
}

function printVerdicts(
  batch: (Message | null)[],
  verdicts: SignalVerdict[],
  exemplars: ExemplarIndex,
  isJson: boolean,
): void {
  const inOrder = verdicts.values();
  const results = batch.map((message) => ({ message, verdict: message ? inOrder.next().value : undefined }));
  if (isJson) process.stdout.write(results.map(({ verdict }) => verdictJsonLine(verdict)).join(''));
  else {
    printPage((page) => {
      for (const { message, verdict } of results)
        if (message && verdict) renderSignalVerdict(page, message, verdict, exemplars.nearestTo(message.text));
    });
  }
}

export async function run(texts: string[], flags: CommonFlags & ClassifyOptions): Promise<void> {
  if (texts.length === 0 && process.stdin.isTTY)
    throw new UserError('give a message as an argument, or pipe in one per line');
  await withRunOptions(flags, (options, clearProgress) =>
    withClassifier({ ...flags, ...options }, async (classifier, { engine }) => {
      const exemplars = await engine.builtin.index();
      const given: (Message | null)[] = texts.map(messageWithoutContext);
      for await (const batch of given.length > 0 ? [given] : readStdinMessageBatches()) {
        if (!process.stdout.writable) return;
        const verdicts = await classifier.classify(batch.filter((message) => message !== null));
        clearProgress();
        printVerdicts(batch, verdicts, exemplars, flags.json === true);
      }
    }),
  );
}
