import { withKeyReader } from './keys.ts';

/** Switches to the alternate screen, hides the cursor and turns off line wrapping. */
const ENTER_FULL_SCREEN = '\u001b[?1049h\u001b[?25l\u001b[?7l';
const LEAVE_FULL_SCREEN = '\u001b[?7h\u001b[?25h\u001b[?1049l';
const CURSOR_HOME = '\u001b[H';
const CLEAR_LINE = '\u001b[2K';
const BELL = '\u0007';
const DEFAULT_ROWS = 24;

/** A full-screen display, active from the first `show` until `close`. */
export class Screen {
  private readonly footer: string;
  private frame: ((rows: number) => string) | null = null;

  constructor(footer: string) {
    this.footer = footer;
  }

  show(frame: (rows: number) => string, ringBell: boolean): void {
    if (this.frame === null) {
      process.stdout.write(ENTER_FULL_SCREEN);
      process.stdout.on('resize', this.paint);
      process.on('exit', this.close);
    }
    this.frame = frame;
    this.paint();
    if (ringBell) process.stdout.write(BELL);
  }

  readonly close = (): void => {
    if (this.frame === null) return;
    this.frame = null;
    process.stdout.off('resize', this.paint);
    process.stdout.write(LEAVE_FULL_SCREEN);
  };

  private readonly paint = (): void => {
    const rows = (process.stdout.rows || DEFAULT_ROWS) - 1;
    const lines = this.frame?.(rows).split('\n') ?? [];
    const all = [...Array.from({ length: rows }, (_, at) => lines[at] ?? ''), this.footer];
    process.stdout.write(CURSOR_HOME + all.map((line) => CLEAR_LINE + line).join('\r\n'));
  };
}

/** Runs `work` with a signal that aborts on q, Escape, Ctrl-C, a termination signal or a closed pipe. */
export async function runUntilStopped<Result>(
  readsKeys: boolean,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, stop);
  process.stdout.once('error', stop);
  if (!readsKeys) return work(controller.signal);
  return withKeyReader((nextKey) => {
    const awaitQuit = async (): Promise<void> => {
      while (((await nextKey()) ?? 'q') !== 'q');
    };
    awaitQuit().then(stop, stop);
    return work(controller.signal);
  });
}
