import { on } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';

/** The next key's name, in lower case; null once the input ends or the person presses Ctrl-C, Ctrl-D or Escape. */
export type NextKey = () => Promise<string | null>;

const ENDS_INPUT = ['\u0003', '\u0004', '\u001b'];

/** Reads single keys, with no Enter, and leaves the terminal as it was. Keys can also be piped in. */
export async function withKeys<Result>(use: (nextKey: NextKey) => Promise<Result>): Promise<Result> {
  const { stdin } = process;
  emitKeypressEvents(stdin);
  if (stdin.isTTY) stdin.setRawMode(true);
  const presses = on(stdin, 'keypress', { close: ['end'] });
  try {
    return await use(async () => {
      const { done, value } = await presses.next();
      const key: Key | undefined = done ? undefined : value[1];
      if (!key || ENDS_INPUT.includes(key.sequence ?? '')) return null;
      return key.ctrl || key.meta ? '' : (key.name ?? '');
    });
  } finally {
    await presses.return?.();
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
  }
}
