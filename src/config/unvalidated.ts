import type { RuleSettings } from '../antipatterns/detect.ts';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { asObject, parseJson } from '../base/json.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { findProjectSettingsFile, userSettingsFile } from './locations.ts';
import { linkTarget } from './repository.ts';
import { parseSettingsJsonc } from './settings-text.ts';
import { readSettingsOrRulesFile } from './user-file.ts';

/** Parses a settings file without validating it against the schema. */
export function readUnvalidatedSettings(path: string): unknown {
  const text = readSettingsOrRulesFile(path);
  if (text === null && linkTarget(path) !== null) throw new UserError(`${path}: a link to a file that is gone`);
  try {
    return text === null ? {} : parseSettingsJsonc(text);
  } catch (error) {
    throw new UserError(`${path}: ${errorMessageOf(error)}`);
  }
}

/** Reads the merged antipattern settings without validation, because loading the schema is too slow for a hook. */
export function readUnvalidatedAntipatterns(
  environment: EnvironmentVariables,
  workingFolder: string,
): RuleSettings['antipatterns'] {
  const files = [userSettingsFile(environment), findProjectSettingsFile(workingFolder)].filter((path) => path !== null);
  const layers = files.map((path) => asObject(readUnvalidatedSettings(path)).antipatterns);
  return Object.assign({}, ...[...layers, parseJson(environment.OBS_ANTIPATTERNS ?? '')].map(asObject));
}
