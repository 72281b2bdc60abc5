import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import type { RuleSettings } from '../antipatterns/detect.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { total } from '../base/numbers.ts';
import { type Baselines, DEFAULT_BASELINES, REFERENCE_BASELINES } from '../scoring/calibration.ts';
import { byComponent, DEFAULT_TARGET, DEFAULT_WEIGHTS, type Weights } from '../scoring/formulas.ts';
import type { Yardstick } from '../scoring/score-task.ts';
import { type Exemplar, SIGNALS } from '../signals/signal.ts';
import type { Environment } from '../sources/format.ts';
import { nearestFolderWith, SETTINGS_FILE, userSettingsFile } from './locations.ts';
import { type SettingsInput, type SettingsLayer, settingsSchema } from './schema.ts';

export interface Settings extends Yardstick, RuleSettings {
  target: number;
  project_aliases: Record<string, string>;
  exemplars: Exemplar[];
}

function describe(issue: z.core.$ZodIssue, outerPath: PropertyKey[] = []): string {
  const path = [...outerPath, ...issue.path];
  if (issue.code === 'unrecognized_keys') return `unknown key "${[...path, issue.keys[0]].join('.')}"`;
  // A rule's setting is a switch or an object, and it is the object that can be wrong in detail.
  const inner = issue.code === 'invalid_union' ? issue.errors.at(-1)?.[0] : undefined;
  if (inner) return describe(inner, path);
  return `${path.length > 0 ? `"${path.join('.')}": ` : ''}${issue.message}`;
}

function checked(value: unknown, origin: string): SettingsLayer {
  const parsed = settingsSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new UserError(`${origin}: ${parsed.error.issues.map((issue) => describe(issue)).join('; ')}`);
}

function fileLayer(path: string | null): SettingsLayer {
  if (path === null || !existsSync(path)) return {};
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new UserError(`${path}: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${causeOf(error)}`);
  }
  return checked(value, path);
}

/** `OBS_TARGET=0.8` sets `target`; a key that holds an object takes JSON. */
function environmentLayers(environment: Environment): SettingsLayer[] {
  return Object.keys(settingsSchema.shape).flatMap((key) => {
    const variable = `OBS_${key.toUpperCase()}`;
    const text = environment[variable];
    return text ? [checked({ [key]: parseJson(text) ?? text }, variable)] : [];
  });
}

function normalised(weights: Weights): Weights {
  const sum = total(Object.values(weights));
  if (sum === 0) throw new UserError('settings: "weights": at least one weight must be above 0');
  return Math.abs(sum - 1) < 1e-9 ? weights : byComponent((component) => weights[component] / sum);
}

/** Later layers win, key by key; lists add up. */
function merge(layers: SettingsLayer[]): Settings {
  const merged = <Part>(defaults: Part, pick: (layer: SettingsLayer) => Partial<Part> | undefined): Part =>
    Object.assign({}, defaults, ...layers.map(pick));
  const profile = layers.findLast((layer) => layer.profile)?.profile ?? 'calibrated';
  const baselines: Baselines = {
    tokens: merged(DEFAULT_BASELINES.tokens, (layer) => layer.baselines?.tokens),
    seconds: merged(DEFAULT_BASELINES.seconds, (layer) => layer.baselines?.seconds),
  };
  const customRules = layers.flatMap((layer) => layer.custom_rules ?? []);
  return {
    profile,
    target: layers.findLast((layer) => layer.target !== undefined)?.target ?? DEFAULT_TARGET,
    weights: normalised(merged(DEFAULT_WEIGHTS, (layer) => layer.weights)),
    baselines: profile === 'reference' ? REFERENCE_BASELINES : baselines,
    antipatterns: merged<Settings['antipatterns']>({}, (layer) => layer.antipatterns),
    custom_rules: [...new Map(customRules.map((rule) => [rule.id, rule])).values()],
    project_aliases: merged<Record<string, string>>({}, (layer) => layer.project_aliases),
    exemplars: layers.flatMap((layer) =>
      SIGNALS.flatMap((signal) => (layer.exemplars?.[signal] ?? []).map((text) => ({ text, signal }))),
    ),
  };
}

/** The user's file, under the nearest project file, under `OBS_*` variables, under `overrides`. */
export function loadSettings(overrides: SettingsInput, environment: Environment, workingFolder: string): Settings {
  const projectFolder = nearestFolderWith(SETTINGS_FILE, workingFolder);
  const files = new Set([userSettingsFile(environment), projectFolder && join(projectFolder, SETTINGS_FILE)]);
  return merge([...[...files].map(fileLayer), ...environmentLayers(environment), checked(overrides, 'settings')]);
}
