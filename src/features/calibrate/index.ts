import { join } from 'node:path';
import { type FileProblem, UserError } from '../../base/errors.ts';
import { findProjectSettingsFile, SETTINGS_FILE_NAME, userSettingsFile } from '../../config/locations.ts';
import { editWeightsAndBaselines, readSettingsText } from '../../config/save.ts';
import { loadSettings } from '../../config/settings.ts';
import { writeGuarded } from '../../config/write-guard.ts';
import { type ReportOptions, withSelection } from '../../query/report.ts';
import { COMPONENTS } from '../../scoring/formulas.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { MIN_TASKS_TO_FIT } from './compute/baseline-fit.ts';
import { type Calibration, computeCalibration } from './compute/calibration.ts';
import { parsePreference } from './compute/preference.ts';

export interface CalibrateOptions extends ReportOptions {
  /** A sentence about what matters, such as "I don't mind slower if it's thorough". */
  prefer?: string;
  keepBaselines?: boolean;
  /** The settings file to write. If omitted, nothing is saved. */
  save?: 'user' | 'project';
}

export interface CalibrationReport extends Calibration {
  saved_to: string | null;
  notes: string[];
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
}

function saveCalibration(
  { after, fits, preference }: Calibration,
  target: 'user' | 'project',
  workspace: Workspace,
): string {
  const { env, cwd, warn } = workspace;
  const path =
    target === 'user' ? userSettingsFile(env) : (findProjectSettingsFile(cwd) ?? join(cwd, SETTINGS_FILE_NAME));
  const fitted = (['tokens', 'seconds'] as const).filter((cost) => fits[cost].fitted);
  const content = editWeightsAndBaselines(readSettingsText(path), {
    ...(preference && { weights: after.weights }),
    ...(fitted.length > 0 && { baselines: Object.fromEntries(fitted.map((cost) => [cost, after.baselines[cost]])) }),
  });
  writeGuarded({ path, content }, 'settings', workspace);
  const now = loadSettings({}, env, cwd);
  const areWeightsInForce = COMPONENTS.every((each) => Math.abs(now.weights[each] - after.weights[each]) < 1e-4);
  if (!areWeightsInForce || JSON.stringify(now.baselines) !== JSON.stringify(after.baselines))
    warn(`saved to ${path}, but here the project's ${SETTINGS_FILE_NAME} or an OBS_ variable overrides it`);
  return path;
}

/** Fits the baselines to the user's history, and adjusts the weights to their preference. */
export async function calibrate(options: CalibrateOptions = {}): Promise<CalibrationReport> {
  const preference = options.prefer === undefined ? null : parsePreference(options.prefer);
  return withSelection(options, 'all history', async ({ current: entries, notes, errors, complete }, workspace) => {
    if (workspace.settings.profile === 'reference')
      throw new UserError('the reference profile fixes the usual tokens and time; use --profile calibrated');
    const calibration = computeCalibration(entries, workspace.settings, preference, options.keepBaselines === true);
    const { tokens, seconds } = calibration.fits;
    const changes = preference !== null || tokens.fitted || seconds.fitted;
    if (complete && !changes && !options.keepBaselines) {
      throw new UserError(
        `too little history to calibrate: it takes ${MIN_TASKS_TO_FIT} tasks with a recorded cost in which you did not push back, and there are ${Math.max(tokens.tasks, seconds.tasks)}`,
      );
    }
    // If some paths could not be read, show the fit but do not save it.
    const saved_to = options.save && changes && complete ? saveCalibration(calibration, options.save, workspace) : null;
    return { ...calibration, saved_to, notes, errors, complete };
  });
}
