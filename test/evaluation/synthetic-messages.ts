import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Message, Signal } from '../../src/signals/signal.ts';

export interface SyntheticMessage extends Message {
  signal: Signal;
  opens: boolean;
  /** The file that it is in. */
  source: string;
}

const FOLDER = fileURLToPath(new URL('conversations', import.meta.url));
const LINE = /^([FBCPDN])([01])\|([^|]*)\|(.+)$/;
const CODES: Record<string, Signal> = {
  F: 'frustration',
  B: 'failure',
  C: 'correction',
  P: 'positive',
  D: 'directive',
  N: 'neutral',
};

/**
 * Conversations that a model wrote and labelled, for fitting only. A line is the signal's code, 1 if the message opens
 * a task, then `|the agent's last words|the message`, with `\n` for a line break. A blank line ends a session.
 */
export function syntheticMessages(): SyntheticMessage[] {
  return readdirSync(FOLDER)
    .sort()
    .flatMap((source) =>
      readFileSync(join(FOLDER, source), 'utf8')
        .trim()
        .split(/\n\n+/)
        .flatMap((session) => {
          let previousMessage: string | undefined;
          return session.split('\n').map((line, at) => {
            const [, code, opens, previousReply, escapedText] = LINE.exec(line) ?? [];
            if (!code) throw new Error(`${source}: not a labelled line: ${line}`);
            const text = escapedText.replaceAll('\\n', '\n');
            const message = { text, first: at === 0, previousReply, previousMessage };
            previousMessage = text;
            return { ...message, signal: CODES[code], opens: opens === '1', source };
          });
        }),
    );
}
