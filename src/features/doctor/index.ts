import { resolve } from 'node:path';
import type { FileProblem } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { findProjectSettingsFile, userSettingsFile } from '../../config/locations.ts';
import { type SettingOrigin, traceSettings } from '../../config/origins.ts';
import { settingsSources } from '../../config/settings.ts';
import { diagnoseStore, type StoreStatus } from '../../store/store-status.ts';
import { type CommonOptions, withWorkspace } from '../../workspace/workspace.ts';
import { type HookSurvey, surveyHooks } from '../live/index.ts';
import { type AgentSurvey, surveyAgents } from './agent-survey.ts';

/** Long enough to warn a user who runs obs once a month. */
const DELETION_WARNING_DAYS = 31;

export interface DoctorOptions extends CommonOptions {
  /** Transcripts or folders to inspect instead of the default log folders. */
  paths?: string[];
}

export interface DoctorReport {
  agents: AgentSurvey[];
  settings_files: { user: string; project: string | null };
  settings: SettingOrigin[];
  store: StoreStatus & { metrics_files: number | null };
  hooks: HookSurvey;
  warnings: string[];
  /** Errors that stop other commands, or exclude a file from their results. */
  problems: string[];
}

function transcriptDeletionWarnings({ agent, retention, unscored_sessions: unscored }: AgentSurvey): string[] {
  if (!retention || retention.days_left === null || retention.days_left > DELETION_WARNING_DAYS) return [];
  const when = retention.days_left === 0 ? 'at any moment' : `in ${plural(retention.days_left, 'day')}`;
  return [
    `${agent} deletes transcripts after ${plural(Math.ceil(retention.days), 'day')}. It has ${plural(unscored, 'unscored session')}, and the oldest can go ${when}. Raise ${retention.setting}, or score them before then: obs score`,
  ];
}

function unknownRecordWarnings({ agent, unknown_record_types: types }: AgentSurvey): string[] {
  if (Object.keys(types).length === 0) return [];
  return [`${agent} writes records that obs skips. If they hold prompts or steps, its figures are incomplete.`];
}

/** Checks everything that obs depends on. Scores nothing, and writes only to the cache. */
export function doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
  const { paths = [], env = process.env } = options;
  const cwd = resolve(options.cwd ?? '.');
  const { sources, origins, errors } = traceSettings(settingsSources(options.settings ?? {}, env, cwd), env);
  return withWorkspace(
    options,
    'read',
    async (workspace) => {
      const problems: FileProblem[] = [];
      const storeStatus = diagnoseStore(workspace.store, problems);
      const canOpenStore = [storeStatus.cache, storeStatus.user_database].every(({ state }) => state !== 'unusable');
      const stored = canOpenStore ? workspace.store.sessions({}, problems) : null;
      const agents = await surveyAgents(paths, stored, workspace, problems);
      const warnings = [...agents.flatMap(transcriptDeletionWarnings), ...agents.flatMap(unknownRecordWarnings)];
      const hooks = surveyHooks(workspace, warnings);
      return {
        agents,
        settings_files: { user: userSettingsFile(env), project: findProjectSettingsFile(cwd) },
        settings: origins,
        store: { ...storeStatus, metrics_files: stored?.length ?? null },
        hooks,
        warnings,
        problems: [...errors, ...new Set(problems.map(({ path, message }) => `${path}: ${message}`))],
      };
    },
    sources,
  );
}
