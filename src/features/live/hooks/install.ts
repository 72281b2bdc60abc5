import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { errorMessageOf, UserError } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import { redactedDiff } from '../../../config/file-diff.ts';
import { quotePath } from '../../../config/hook-command.ts';
import {
  editObsHooks,
  type InstalledHooks,
  installedHooks,
  parseHookSettings,
  type WantedHooks,
} from '../../../config/hook-settings.ts';
import { nearestFolderWith } from '../../../config/locations.ts';
import { readSettingsOrRulesFile } from '../../../config/user-file.ts';
import { rejectEscapingSymlinks, writeGuarded } from '../../../config/write-guard.ts';
import { claudeConfigFolder } from '../../../sources/claude-code/layout.ts';
import type { EnvironmentVariables } from '../../../sources/format.ts';
import { packageFileUrl } from '../../../workspace/package-files.ts';
import type { CommonOptions } from '../../../workspace/workspace.ts';

export const HOOK_SCOPES = ['user', 'project', 'local'] as const;
export type HookScope = (typeof HOOK_SCOPES)[number];

/** Not `obs`, which may start OBS Studio on a colleague's machine. */
const PORTABLE_PROGRAM_NAME = 'agent-obs';

export interface InstallOptions extends Pick<CommonOptions, 'env' | 'cwd'> {
  scope: HookScope;
  /** If omitted, `nudges` and `statusline` keep their current values. */
  nudges?: boolean;
  statusline?: boolean;
}

export interface HookPlan {
  file: string;
  /** Empty if there is nothing to change. */
  diff: string;
  /** What will be installed after the change. */
  installed: InstalledHooks;
  notes: string[];
}

export function hookSettingsFile(scope: HookScope, env: EnvironmentVariables, cwd: string): string {
  if (scope === 'user') return join(claudeConfigFolder(env), 'settings.json');
  return join(
    nearestFolderWith('.git', cwd) ?? cwd,
    '.claude',
    scope === 'local' ? 'settings.local.json' : 'settings.json',
  );
}

export function readHookSettings(file: string): { content: string | null; settings: JsonObject } {
  const content = readSettingsOrRulesFile(file);
  try {
    return { content, settings: parseHookSettings(content ?? '') };
  } catch (error) {
    throw fileLeftAloneError(file, error);
  }
}

function fileLeftAloneError(file: string, error: unknown): UserError {
  return new UserError(`${file}: ${errorMessageOf(error)}; the file is left as it is`);
}

/**
 * Uses absolute paths, because a hook's PATH may lack the Node version that SQLite was built for. Only the shared
 * project file calls obs by name. It does not use a hook's `args`, which the status line lacks. A Claude Code that
 * predates `args` would also start a bare Node, which would run the payload as a script.
 */
function createCommandBuilder(
  scope: HookScope,
  env: EnvironmentVariables,
): { call(words: string): string; isPortable: boolean } {
  const program = realpathSync(fileURLToPath(packageFileUrl('bin/obs.js')));
  const isPortable =
    scope === 'project' &&
    (env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, PORTABLE_PROGRAM_NAME)));
  const byPath = [process.execPath, program].map(quotePath).join(' ');
  // `exit 0` avoids an error for colleagues who have not installed obs. Windows PowerShell has no `||`.
  return {
    isPortable,
    call: (words) => (isPortable ? `${PORTABLE_PROGRAM_NAME} ${words}; exit 0` : `${byPath} ${words}`),
  };
}

/** Returns the planned change to Claude Code's settings, and a function that applies it. */
export function planHookChange(
  action: 'install' | 'uninstall',
  options: InstallOptions,
): { plan: HookPlan; apply(): void } {
  const { scope, env = process.env } = options;
  const cwd = resolve(options.cwd ?? '.');
  const file = hookSettingsFile(scope, env, cwd);
  rejectEscapingSymlinks(file, { env, cwd });
  const { content, settings } = readHookSettings(file);
  const before = installedHooks(settings);
  const { nudges = before.nudges, statusline = before.statusline } = options;
  const { call, isPortable } = createCommandBuilder(scope, env);
  const wanted: WantedHooks =
    action === 'install'
      ? {
          hook: call(nudges ? 'hook --nudges' : 'hook'),
          nudges,
          statusline: statusline ? call('hook statusline') : null,
        }
      : { hook: null, nudges: false, statusline: null };
  let text: string;
  try {
    text = editObsHooks(content ?? '', wanted);
  } catch (error) {
    throw fileLeftAloneError(file, error);
  }
  const installed = installedHooks(parseHookSettings(text));
  const notes = [
    wanted.statusline !== null &&
      !installed.statusline &&
      `Your own status line is kept. To add to it, have its script pipe its input to: ${wanted.statusline}`,
    installed.scoring && settings.disableAllHooks === true && '"disableAllHooks" is set, so none of this will run.',
    installed.scoring &&
      scope === 'project' &&
      !isPortable &&
      `These paths are this machine's, since ${PORTABLE_PROGRAM_NAME} is not on the PATH. Use --local for a file that is not shared.`,
  ].filter((note) => note !== false);
  const apply = (): void => {
    if (readSettingsOrRulesFile(file) !== content) throw fileLeftAloneError(file, 'it has changed meanwhile');
    writeGuarded({ path: file, content: text }, 'settings', { env, cwd });
  };
  return { plan: { file, diff: redactedDiff(basename(file), content, text), installed, notes }, apply };
}
