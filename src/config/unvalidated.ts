import type { RuleSettings } from '../antipatterns/detect.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { asObject, parseJson } from '../base/json.ts';
import type { Environment } from '../sources/format.ts';
import { projectSettingsFile, userSettingsFile } from './locations.ts';
import { linkTarget } from './repository.ts';
import { parseSettings } from './settings-text.ts';
import { readUserFile } from './user-file.ts';

/** Parses a settings file without validating it against the schema. */
export function readSettingsFile(path: string): unknown {
  const text = readUserFile(path);
  if (text === null && linkTarget(path) !== null) throw new UserError(`${path}: a link to a file that is gone`);
  try {
    return text === null ? {} : parseSettings(text);
  } catch (error) {
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
}

/** Skips validation, because loading the schema is too slow for a hook. */
export function readUnvalidatedAntipatterns(
  environment: Environment,
  workingFolder: string,
): RuleSettings['antipatterns'] {
  const files = [userSettingsFile(environment), projectSettingsFile(workingFolder)].filter((path) => path !== null);
  const layers = files.map((path) => asObject(readSettingsFile(path)).antipatterns);
  return Object.assign({}, ...[...layers, parseJson(environment.OBS_ANTIPATTERNS ?? '')].map(asObject));
}
