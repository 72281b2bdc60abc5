import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { errorMessageOf } from '../../../base/errors.ts';
import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { DAY_MS } from '../../../base/time.ts';
import { type InstalledHooks, installedHooks, installedObsWords } from '../../../config/hook-settings.ts';
import { type HookError, HookFolder } from '../../../store/hook-folder.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { HOOK_SCOPES, hookSettingsFile, readHookSettings } from './install.ts';

const RECENT_ERROR_DAYS = 7;

export interface HookSurvey {
  installed: (InstalledHooks & { file: string })[];
  /** Sessions that have ended and are not scored yet. */
  waiting: number;
  log: string;
  /** Each distinct error with its latest time, newest first. */
  trouble: (HookError & { count: number })[];
}

export function surveyHooks({ env, cwd, store }: Workspace, warnings: string[]): HookSurvey {
  const orWarn = <Item>(read: () => Item[]): Item[] => {
    try {
      return read();
    } catch (error) {
      warnings.push(`The hooks could not be checked: ${errorMessageOf(error)}`);
      return [];
    }
  };
  const installedAt = (file: string): HookSurvey['installed'] => {
    const { settings } = readHookSettings(file);
    const words = installedObsWords(settings);
    // A path disappears when Node or obs is upgraded or moved.
    const missing = words.find((word) => isAbsolute(word) && !existsSync(word));
    if (missing) warnings.push(`The hooks in ${file} call ${missing}, which is gone. To repair them: obs hook install`);
    return words.length > 0 ? [{ file, ...installedHooks(settings) }] : [];
  };
  const files = new Set(HOOK_SCOPES.map((scope) => hookSettingsFile(scope, env, cwd)));
  const folder = new HookFolder(store.folder);
  const recent = orWarn(() => folder.readErrorLog()).filter(
    ({ at }) => Date.now() - Date.parse(at) < RECENT_ERROR_DAYS * DAY_MS,
  );
  if (recent.length > 0)
    warnings.push(
      `The hooks failed ${plural(recent.length, 'time')} in the last ${RECENT_ERROR_DAYS} days. The sessions were not affected.`,
    );
  return {
    installed: [...files].flatMap((file) => orWarn(() => installedAt(file))),
    waiting: orWarn(() => folder.endedSessions()).length,
    log: folder.logPath,
    trouble: [...groupBy(recent.toReversed(), ({ during, message }) => `${during} ${message}`).values()].map(
      (same) => ({
        ...(same[0] as HookError),
        count: same.length,
      }),
    ),
  };
}
