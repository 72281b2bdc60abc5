import { asObject, asObjects, type JsonObject } from '../base/json.ts';
import type { SettingsInput } from './schema.ts';
import { readSettingsFile } from './unchecked.ts';
import { writeWhole } from './write-file.ts';

function writeSettings(path: string, settings: JsonObject): void {
  writeWhole(path, `${JSON.stringify(settings, null, 2)}\n`);
}

/** Sets keys in a settings file, and within an object just the keys that are given. Everything else stays. */
export function saveSettings(path: string, changes: Pick<SettingsInput, 'weights' | 'baselines'>): void {
  const settings = asObject(readSettingsFile(path));
  for (const [key, value] of Object.entries(changes)) settings[key] = { ...asObject(settings[key]), ...value };
  writeSettings(path, settings);
}

/** Rewrites lists in a settings file. One that ends up empty is left out. */
export function changeLists(
  path: string,
  changes: Record<'custom_rules' | 'guards', (items: JsonObject[]) => object[]>,
): void {
  const settings = asObject(readSettingsFile(path));
  for (const [key, change] of Object.entries(changes)) {
    const items = change(asObjects(settings[key]));
    settings[key] = items.length > 0 ? items : undefined;
  }
  writeSettings(path, settings);
}
