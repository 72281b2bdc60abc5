import { fileURLToPath } from 'node:url';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { printError } from '../../../terminal/messages.ts';
import { printResult } from '../../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../../terminal/run-options.ts';
import { packageFileUrl } from '../../../workspace/package-files.ts';
import { loadFirstScreen } from '../first-screen.ts';
import type { HealthReportOptions } from '../report.ts';
import { renderFirstScreen } from '../view/first-screen.ts';

const SAMPLE_SESSIONS = { folder: 'fixtures/campsite', until: '2026-04-05' };

/** Exits 0 even if some logs could not be read, because the screen is no gate. */
export async function run(flags: CommonFlags & HealthReportOptions): Promise<void> {
  const screen = await withRunOptions(flags, (options) => loadFirstScreen({ ...flags, ...options }));
  const until = screen.is_moved_back ? screen.window.until : flags.until;
  const commands = suggestedCommandsFor([], { ...flags, until }, screen.repository);
  const samples = fileURLToPath(packageFileUrl(SAMPLE_SESSIONS.folder));
  const demo = suggestedCommandsFor([samples], { until: SAMPLE_SESSIONS.until }).report('health-report');
  printResult(screen, flags, (page) => renderFirstScreen(page, screen, commands, demo));
  for (const { path, message } of screen.errors) printError(`${path}: ${message}`);
}
