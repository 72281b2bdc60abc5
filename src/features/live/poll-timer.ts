import { type FSWatcher, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Poll, because file system events fail silently on network and container mounts, and a stat call is cheap. */
const POLL_INTERVAL_MS = 100;
/** Lets the agent finish writing a response's lines, and limits the polls while it writes without a break. */
const DELAY_AFTER_CHANGE_MS = 5;

/** Times the polls of a file. A poll comes early if the file system reports a change. */
export class PollTimer {
  private path: string | undefined;
  private watcher: FSWatcher | null = null;
  private hasChanged: boolean = false;
  private onChange: () => void = () => {};

  async waitForNextPoll(path: string | undefined): Promise<void> {
    if (path !== this.path) this.startWatching(path);
    if (!this.hasChanged) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, POLL_INTERVAL_MS);
        this.onChange = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    if (this.hasChanged) await sleep(DELAY_AFTER_CHANGE_MS);
    this.hasChanged = false;
  }

  close(): void {
    this.watcher?.close();
    [this.watcher, this.path] = [null, undefined];
  }

  private startWatching(path: string | undefined): void {
    this.close();
    if (path === undefined) return;
    try {
      this.watcher = watch(path, { persistent: false }, (event) => {
        // A watcher stays with the old file when another takes its name.
        if (event === 'rename') this.close();
        this.hasChanged = true;
        this.onChange();
      }).on('error', () => this.close());
      this.path = path;
    } catch {
      // The file is gone, or the system has no watchers left. Polling still finds every change.
    }
  }
}
