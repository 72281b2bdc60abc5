import { asObject } from '../base/json.ts';
import type { SettingsInput } from './schema.ts';
import { readSettingsFile } from './settings.ts';
import { writeWhole } from './write-file.ts';

/** Sets keys in a settings file, and within an object just the keys that are given. Everything else stays. */
export function saveSettings(path: string, changes: Pick<SettingsInput, 'weights' | 'baselines'>): void {
  const settings = asObject(readSettingsFile(path));
  for (const [key, value] of Object.entries(changes)) settings[key] = { ...asObject(settings[key]), ...value };
  writeWhole(path, `${JSON.stringify(settings, null, 2)}\n`);
}
