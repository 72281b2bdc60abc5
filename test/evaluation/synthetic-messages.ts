import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Message, Role, Signal } from '../../src/signals/signal.ts';

export interface SyntheticMessage extends Message {
  signal: Signal;
  role: Role;
  opens: boolean;
  /** The name of the file that holds the message. */
  source: string;
}

const FOLDER = fileURLToPath(new URL('conversations', import.meta.url));
const LINE = /^([FBCPDN])([01])([rsw]?)\|([^|]*)\|(.+)$/;
const CODES: Record<string, Signal> = {
  F: 'frustration',
  B: 'failure',
  C: 'correction',
  P: 'positive',
  D: 'directive',
  N: 'neutral',
};
const ROLE_CODES: Record<string, Role> = { r: 'review', s: 'standing', w: 'wrap-up', '': 'none' };

/**
 * Conversations that a model wrote and labelled, used for training only. A line has the signal's code, 1 if the message
 * opens a task or else 0, the role's code if it has one, then `|the agent's last words|the message`, with `\n` for a
 * line break. A blank line ends a session.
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
            const [, code, opens, role, previousReply, escapedText] = LINE.exec(line) ?? [];
            if (!code) throw new Error(`${source}: not a labelled line: ${line}`);
            const text = escapedText.replaceAll('\\n', '\n');
            const message = { text, first: at === 0, previousReply, previousMessage };
            previousMessage = text;
            return { ...message, signal: CODES[code], role: ROLE_CODES[role], opens: opens === '1', source };
          });
        }),
    );
}
