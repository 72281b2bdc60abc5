import { on } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';

/** Returns the next key's name in lower case, or null at the end of input or on Ctrl-C, Ctrl-D or Escape. */
export type KeyReader = () => Promise<string | null>;

const QUIT_KEY_SEQUENCES = ['\u0003', '\u0004', '\u001b'];

/** Reads single key presses from a terminal or a pipe, and restores the terminal mode afterwards. */
export async function withKeyReader<Result>(use: (nextKey: KeyReader) => Promise<Result>): Promise<Result> {
  const { stdin } = process;
  emitKeypressEvents(stdin);
  if (stdin.isTTY) stdin.setRawMode(true);
  const presses = on(stdin, 'keypress', { close: ['end'] });
  try {
    return await use(async () => {
      const { done, value } = await presses.next();
      const key: Key | undefined = done ? undefined : value[1];
      if (!key || QUIT_KEY_SEQUENCES.includes(key.sequence ?? '')) return null;
      return key.ctrl || key.meta ? '' : (key.name ?? '');
    });
  } finally {
    await presses.return?.();
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
  }
}
