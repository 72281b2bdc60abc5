import { UserError } from '../../../base/errors.ts';
import type { Text } from '../../../render/page.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { jsonText } from '../../../terminal/messages.ts';
import { pageText, printPage } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { Screen, untilStopped } from '../../../terminal/screen.ts';
import { feedRow, renderDashboard } from '../view/dashboard.ts';
import { emptyWatchMessage, type WatchEvent, type WatchState, watchSession } from '../watch.ts';

interface WatchFlags extends CommonFlags {
  once?: boolean;
  text?: boolean;
}

const LAST_FRAME_ROWS = 24;

export async function run(path: string | undefined, flags: WatchFlags): Promise<void> {
  const showsDashboard = process.stdout.isTTY && !flags.json && process.env.TERM !== 'dumb';
  const readsKeys = showsDashboard && !flags.once && process.stdin.isTTY;
  const screen = new Screen(readsKeys ? 'q quits' : 'Ctrl-C quits');
  let feed: Text[][] = [];

  const onUpdate = (events: WatchEvent[], state: WatchState): void => {
    if (!showsDashboard) return void process.stdout.write(events.map((event) => jsonText(event, 0)).join(''));
    for (const event of events) {
      const row = feedRow(event);
      if (event.event === 'session') feed = [];
      if (row) feed.push(row);
    }
    const ringBell = events.some(({ event, past }) => event === 'alert' && !past);
    if (!flags.once) screen.show((rows) => pageText((page) => renderDashboard(page, state, feed, rows)), ringBell);
  };
  const state = await withRunOptions(flags, ({ onProgress: _, ...options }) =>
    untilStopped(readsKeys, (signal) =>
      watchSession(path, { ...options, text: flags.text, signal: flags.once ? AbortSignal.abort() : signal, onUpdate }),
    ).finally(screen.close),
  );
  if (!state.snapshot && (flags.once || state.trouble !== null)) throw new UserError(emptyWatchMessage(state));
  if (showsDashboard && state.snapshot) printPage((page) => renderDashboard(page, state, feed, LAST_FRAME_ROWS));
}
