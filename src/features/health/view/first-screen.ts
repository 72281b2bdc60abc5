import { shortName } from '../../../analysis/alerts.ts';
import type { Action, SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { shortPath } from '../../../render/figures.ts';
import { fitToHeight } from '../../../render/fit-height.ts';
import { type PageWriter, TerminalPage, withTone } from '../../../render/page.ts';
import { renderWhyEmpty, scopeLabels } from '../../../render/scope.ts';
import { actionText, renderHints } from '../../../render/sections.ts';
import { spendNoteText } from '../../../render/spend.ts';
import { renderVerdict } from '../../../render/trend.ts';
import { renderWorthReading } from '../../../render/worth-reading.ts';
import type { FirstScreen } from '../first-screen.ts';
import { renderCorrections } from './corrections.ts';
import { renderCounts } from './counts.ts';

const MAX_SCREEN_LINES = 30;
const HELP_HINT: Action = { text: 'All commands', command: 'obs --help' };

type ScreenLimits = Record<'corrections' | 'quotes' | 'hints' | 'tasks', number>;

const FULL_LIMITS: ScreenLimits = { corrections: 3, quotes: 3, hints: 2, tasks: 1 };
const CUTS: Partial<ScreenLimits>[] = [
  { corrections: 2 },
  { quotes: 1 },
  { corrections: 1 },
  { hints: 1 },
  { quotes: 0 },
  { hints: 0 },
  { tasks: 0 },
];

function renderNoLogs(page: PageWriter, { log_folders, errors }: FirstScreen, demo: string | null): void {
  page.heading(errors.length > 0 ? 'No session could be read.' : 'No agent sessions found.');
  page.paragraph('These folders were searched:', '');
  page.table(
    [{}, { share: 1 }],
    Array.from(
      groupBy(log_folders, ({ agent }) => agent),
      ([agent, own]) => [agent, own.map(({ folder }) => shortPath(folder, page.terminal)).join(', ')],
    ),
  );
  page.gap();
  page.paragraph('If your logs are elsewhere, give their folder to the health-report command.', '');
  renderHints(page, [{ text: 'See a demo on sample sessions', command: demo }, HELP_HINT]);
}

function describeCaveat({ empty_repository, is_moved_back, window, errors }: FirstScreen): string {
  return [
    empty_repository !== null && `${shortName(empty_repository)} has no sessions, so this covers all projects.`,
    is_moved_back && `The last session was on ${window.until}.`,
    errors.length > 0 && `${plural(errors.length, 'file')} could not be read.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function renderWithin(page: PageWriter, screen: FirstScreen, commands: SuggestedCommands, limits: ScreenLimits): void {
  const { repository, filters, target, repeated_corrections, worth_reading, actions } = screen;
  const labels = scopeLabels({ ...screen, repository: null, filters: { ...filters, project: undefined } });
  page.heading(shortName(repository ?? filters.project ?? 'All projects'), `· ${labels.join(' · ')}`);
  const caveat = describeCaveat(screen);
  if (caveat !== '') page.paragraph(withTone('faint', caveat), '');
  page.gap();
  if (screen.total_tasks === 0) {
    renderWhyEmpty(page, screen, commands.rerun('health-report'));
    return;
  }
  renderVerdict(page, screen.verdict);
  renderCounts(page, screen);
  // On a full screen, the stated cost and the plan's limits are cut together with the first hint.
  const spendNote = spendNoteText({
    ...screen.spend,
    ...(limits.hints < FULL_LIMITS.hints && { stated_usd: null, limits: [] }),
  });
  if (spendNote !== '') page.paragraph(withTone('faint', spendNote));
  renderCorrections(
    page,
    repeated_corrections
      .slice(0, limits.corrections)
      .map((each, at) => (at < limits.quotes ? each : { ...each, quote: '' })),
  );
  renderWorthReading(page, worth_reading.slice(0, limits.tasks), target, commands);
  page.gap();
  page.paragraph(
    [withTone('strong', 'Next: '), ...actionText(actions[0] ?? { text: 'Nothing needs changing.', command: null })],
    '',
  );
  if (limits.hints > 0) page.gap();
  renderHints(
    page,
    [{ text: 'The full report', command: commands.report('health-report') }, HELP_HINT].slice(0, limits.hints),
  );
}

/** `demo` is the command that reports on the sample sessions. */
export function renderFirstScreen(
  page: PageWriter,
  screen: FirstScreen,
  commands: SuggestedCommands,
  demo: string | null,
): void {
  if (screen.log_folders.length > 0) {
    renderNoLogs(page, screen, demo);
    return;
  }
  const limits = fitToHeight(FULL_LIMITS, CUTS, MAX_SCREEN_LINES, (trial) => {
    const draft = new TerminalPage(page.terminal);
    renderWithin(draft, screen, commands, trial);
    return draft.height;
  });
  renderWithin(page, screen, commands, limits);
}
