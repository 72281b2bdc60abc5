import { plural, withCommas } from '../../base/excerpt.ts';
import type { SettingOrigin } from '../../config/origins.ts';
import { shortPath } from '../../render/figures.ts';
import { rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../render/page.ts';
import { sentenceWithCommand } from '../../render/sections.ts';
import { renderHookStatus } from '../live/view.ts';
import type { AgentSurvey } from './agent-survey.ts';
import type { DoctorReport } from './index.ts';

type StorePartStatus = DoctorReport['store']['cache'];

const MAX_UNKNOWN_TYPES_SHOWN = 10;
const UNSET_SETTING_TEXTS: Record<string, string> = { threads: 'automatic', antipatterns: 'all on' };
const STORE_STATE_TEXTS: Record<StorePartStatus['state'], StyledText> = {
  ok: withTone('good', 'ok'),
  absent: withTone('faint', 'not created yet'),
  rebuilt: withTone('fair', 'was damaged; rebuilt'),
  unusable: withTone('bad', 'cannot be used'),
};

function renderAgentTable(page: TerminalPage, { agents, problems }: DoctorReport): void {
  const shown = agents.filter(({ found, stored_sessions }) => found || stored_sessions);
  const absent = new Set(agents.map(({ agent }) => agent));
  for (const { agent } of shown) absent.delete(agent);
  page.heading('Agents');
  if (shown.length === 0)
    page.paragraph(
      problems.length > 0 ? 'None could be read.' : 'None found. You can still score a transcript by giving its path.',
    );
  else {
    page.table(
      [
        { title: 'agent', share: 1 },
        ...['sessions', 'unscored', 'stored', 'kept for'].map(rightAlignedColumn),
        { title: 'folder', share: 2, wrap: true },
      ],
      shown.map(
        ({ agent, folder, found, sessions, unscored_sessions, unreadable_files, stored_sessions, retention }) => [
          agent,
          ...(sessions === 0 && unreadable_files > 0
            ? [withTone('bad', 'unreadable'), '–']
            : [sessions, unscored_sessions].map((count) => (found ? withCommas(count) : '–'))),
          stored_sessions === null ? '–' : withCommas(stored_sessions),
          retention ? plural(Math.ceil(retention.days), 'day') : '',
          found && folder ? shortPath(folder, page.terminal) : '',
        ],
      ),
    );
  }
  if (absent.size > 0) page.paragraph(withTone('faint', `No log folder for ${[...absent].join(', ')}.`));
}

function renderUnknownRecordTypes(page: TerminalPage, agents: AgentSurvey[]): void {
  const rows = agents.flatMap(({ agent, unknown_record_types: types }) =>
    Object.entries(types)
      .slice(0, MAX_UNKNOWN_TYPES_SHOWN)
      .map(([type, count]) => [agent, type, withCommas(count)]),
  );
  page.heading('Unknown record types', rows.length === 0 ? 'none' : '');
  if (rows.length > 0) page.table([{ share: 1 }, { share: 2 }, { align: 'right' }], rows);
}

function settingValueText({ key, value }: SettingOrigin): string {
  if (Array.isArray(value)) return value.length === 0 ? 'none' : withCommas(value.length);
  if (typeof value !== 'object') return String(value);
  const unset = UNSET_SETTING_TEXTS[key] ?? 'none';
  if (value === null) return unset;
  return JSON.stringify(value).slice(1, -1).replaceAll('"', '').replace(/[:,]/g, '$& ') || unset;
}

function renderSettingsTable(page: TerminalPage, { settings, settings_files: files }: DoctorReport): void {
  const shown = (path: string): string => shortPath(path, page.terminal);
  page.heading('Settings');
  page.table(
    [{ title: 'key' }, { title: 'value', share: 3, wrap: true }, { title: 'from', share: 2, wrap: true }],
    settings.map((setting) => [
      setting.key,
      settingValueText(setting),
      setting.from.map(shown).join(', ') || withTone('faint', 'default'),
    ]),
  );
  page.paragraph(withTone('faint', `Your own settings go in ${shown(files.user)}.`));
}

function renderStoreTable(
  page: TerminalPage,
  { folder, cache, user_database, metrics_files }: DoctorReport['store'],
): void {
  const row = (name: string, { path, state }: StorePartStatus): StyledText[] => [
    name,
    STORE_STATE_TEXTS[state],
    shortPath(path, page.terminal),
  ];
  page.heading('Stored data', metrics_files === null ? '' : plural(metrics_files, 'metrics file'));
  page.table(
    [{}, {}, { share: 1, wrap: true }],
    [row('folder', folder), row('cache', cache), row('user database', user_database)],
  );
}

export function renderDoctor(page: TerminalPage, report: DoctorReport): void {
  renderAgentTable(page, report);
  renderUnknownRecordTypes(page, report.agents);
  renderSettingsTable(page, report);
  renderStoreTable(page, report.store);
  renderHookStatus(page, report.hooks);
  for (const [title, lines] of [
    ['Warnings', report.warnings],
    ['Problems', report.problems],
  ] as const) {
    if (lines.length > 0) page.heading(title);
    for (const line of lines) page.paragraph(sentenceWithCommand(line), '  - ');
  }
  if (report.warnings.length + report.problems.length === 0) page.heading('Nothing needs attention.');
}
