import { errorMessageOf } from '../base/errors.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import type { SettingsLayer } from './schema.ts';
import { mergeSettingsLayers, type Settings, type SettingsSource } from './settings.ts';

export interface SettingOrigin {
  key: string;
  value: unknown;
  /** The files, variables or flags that set the value. Empty for a default. */
  from: string[];
}

export interface TracedSettings {
  /** The sources that loaded without error. */
  sources: SettingsSource[];
  origins: SettingOrigin[];
  /** One message for each source that was skipped. */
  errors: string[];
}

interface LoadedSettingsSource extends SettingsSource {
  values: SettingsLayer;
}

function findOriginsOfSetting(
  key: keyof Settings,
  value: unknown,
  layers: LoadedSettingsSource[],
  environment: EnvironmentVariables,
): string[] {
  const setters = layers.filter(({ values }) => values[key] !== undefined).map(({ origin }) => origin);
  if (setters.length > 0) return typeof value === 'object' ? setters : setters.slice(-1);
  if (key === 'chat_base_url') return findOriginsOfSetting('base_url', value, layers, environment);
  return key === 'base_url' && environment.OPENAI_BASE_URL?.trim() ? ['OPENAI_BASE_URL'] : [];
}

/** Users paste this report when they ask for help, and a URL can contain a password or a key. */
function withoutCredentials(url: string): string {
  return url.replace(/(?<=^[^/]*\/\/).*@/, '').replace(/\?.*/, '');
}

/** Merges the valid sources, and reports where each setting came from. */
export function traceSettings(sources: SettingsSource[], environment: EnvironmentVariables): TracedSettings {
  const layers: LoadedSettingsSource[] = [];
  const errors: string[] = [];
  for (const source of sources) {
    try {
      layers.push({ ...source, values: source.read() });
    } catch (error) {
      errors.push(errorMessageOf(error));
    }
  }
  let settings = mergeSettingsLayers([], environment);
  try {
    settings = mergeSettingsLayers(
      layers.map(({ values }) => values),
      environment,
    );
  } catch (error) {
    // Sources that are valid individually can still set every weight to zero when merged.
    errors.push(errorMessageOf(error));
    layers.length = 0;
  }
  const origins = (Object.keys(settings) as (keyof Settings)[]).map((key) => {
    const setting = settings[key];
    const value = key.endsWith('_url') && typeof setting === 'string' ? withoutCredentials(setting) : setting;
    return { key, value: value ?? null, from: findOriginsOfSetting(key, value, layers, environment) };
  });
  return { sources: layers, origins, errors };
}
