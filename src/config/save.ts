import { asObject, asObjects, type JsonObject } from '../base/json.ts';
import type { SettingsInput } from './schema.ts';
import { parseSettingsJsonc, setJsoncValue } from './settings-text.ts';
import { readUnvalidatedSettings } from './unvalidated.ts';
import { readSettingsOrRulesFile } from './user-file.ts';

/** Reads a settings file for editing. Throws an error that names the file if it cannot be parsed. */
export function readSettingsText(path: string): string {
  readUnvalidatedSettings(path);
  const text = readSettingsOrRulesFile(path) ?? '';
  return text.trim() === '' ? '{}\n' : text;
}

/** Sets only the given keys inside each object, and leaves the other keys unchanged. */
export function editWeightsAndBaselines(text: string, changes: Pick<SettingsInput, 'weights' | 'baselines'>): string {
  const values = Object.entries(changes).flatMap(([key, inner]) =>
    Object.entries(inner).map(([name, value]) => ({ key, name, value })),
  );
  return values.reduce((changed, { key, name, value }) => setJsoncValue(changed, [key, name], value), text);
}

/** Removes the matching items from a list and appends `added`. If the list ends up empty, its key is removed. */
export function replaceListItems(
  text: string,
  key: 'custom_rules' | 'guards',
  isReplaced: (item: JsonObject) => boolean,
  added: object[],
): string {
  const items = asObjects(asObject(parseSettingsJsonc(text))[key]);
  const removed = [...items.entries()].flatMap(([at, item]) => (isReplaced(item) ? at : []));
  if (removed.length === items.length && removed.length + added.length > 0)
    return setJsoncValue(text, [key], added.length > 0 ? added : undefined);
  const rest = removed.reduceRight((changed, at) => setJsoncValue(changed, [key, at], undefined), text);
  return added.reduce<string>((changed, item) => setJsoncValue(changed, [key, -1], item), rest);
}
