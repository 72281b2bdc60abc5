import { UserError } from '../../../base/errors.ts';
import type { StyledText } from '../../../render/page.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { formatSafeJson } from '../../../terminal/messages.ts';
import { printPage, renderPageToText } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { runUntilStopped, Screen } from '../../../terminal/screen.ts';
import { feedRow, renderDashboard } from '../view/dashboard.ts';
import { emptyWatchMessage, type WatchEvent, type WatchState, watchSession } from '../watch.ts';

interface WatchFlags extends CommonFlags {
  once?: boolean;
  text?: boolean;
}

const FINAL_DASHBOARD_HEIGHT = 24;

export async function run(path: string | undefined, flags: WatchFlags): Promise<void> {
  const showsDashboard = process.stdout.isTTY && !flags.json && process.env.TERM !== 'dumb';
  const readsKeys = showsDashboard && !flags.once && process.stdin.isTTY;
  const screen = new Screen(readsKeys ? 'q quits' : 'Ctrl-C quits');
  let feed: StyledText[][] = [];

  const onUpdate = (events: WatchEvent[], state: WatchState): void => {
    if (!showsDashboard) return void process.stdout.write(events.map((event) => formatSafeJson(event, 0)).join(''));
    for (const event of events) {
      const row = feedRow(event);
      if (event.event === 'session') feed = [];
      if (row) feed.push(row);
    }
    const ringBell = events.some(({ event, past }) => event === 'alert' && !past);
    if (!flags.once)
      screen.show((rows) => renderPageToText((page) => renderDashboard(page, state, feed, rows)), ringBell);
  };
  const state = await withRunOptions(flags, ({ onProgress: _, ...options }) =>
    runUntilStopped(readsKeys, (signal) =>
      watchSession(path, { ...options, text: flags.text, signal: flags.once ? AbortSignal.abort() : signal, onUpdate }),
    ).finally(screen.close),
  );
  if (!state.snapshot && (flags.once || state.trouble !== null)) throw new UserError(emptyWatchMessage(state));
  if (showsDashboard && state.snapshot) printPage((page) => renderDashboard(page, state, feed, FINAL_DASHBOARD_HEIGHT));
}
