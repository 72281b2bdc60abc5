import { once } from '../base/once.ts';
import { PER_PROJECT_SETTING_KEYS, type ProjectFolders, type SessionLocation } from '../config/project-folders.ts';
import type { SettingsLayer } from '../config/schema.ts';
import { mergeSettingsLayers, type Settings, type SettingsLayers } from '../config/settings.ts';
import { createEngine, type EngineInputs, type ScoringEngine } from './engine.ts';

/** `own` uses the settings of the session's project. `here` uses the working folder's settings. */
export type SettingsChoice = 'own' | 'here';

/** With no argument, returns the engine for a session outside any project. */
export type EngineLookup = (location?: SessionLocation) => ScoringEngine;

function pickSessionSettings(settings: Settings): Partial<Settings> {
  return Object.fromEntries(PER_PROJECT_SETTING_KEYS.map((key) => [key, settings[key]]));
}

/** The working folder's engine, plus a cached engine for each project with different settings. */
export class ProjectEngines {
  readonly here: ScoringEngine;
  readonly layers: SettingsLayers;
  /** The engine with only the user's settings, and no project settings. */
  readonly base: () => ScoringEngine = once(() => this.forProjectLayer({}));
  private readonly folders: ProjectFolders;
  private readonly inputs: EngineInputs;
  private readonly byLayer: Map<SettingsLayer, ScoringEngine> = new Map();
  private readonly bySettings: Map<string, ScoringEngine>;

  constructor(layers: SettingsLayers, folders: ProjectFolders, inputs: EngineInputs) {
    const settings = mergeSettingsLayers([layers.user, layers.project, ...layers.overrides], inputs.env);
    this.here = createEngine(settings, inputs);
    this.layers = layers;
    this.folders = folders;
    this.inputs = inputs;
    this.bySettings = new Map([[JSON.stringify(pickSessionSettings(settings)), this.here]]);
  }

  forSession(location: SessionLocation, choice: SettingsChoice = 'own'): ScoringEngine {
    if (choice === 'here') return this.here;
    const layer = this.folders.forSession(location).settings;
    const engine = this.byLayer.get(layer) ?? this.forProjectLayer(layer);
    this.byLayer.set(layer, engine);
    return engine;
  }

  createLookup(choice: SettingsChoice): EngineLookup {
    return (location = { project_path: null }) => this.forSession(location, choice);
  }

  private forProjectLayer(project: SettingsLayer): ScoringEngine {
    const { user, overrides } = this.layers;
    const { profile } = this.here.settings;
    const own = pickSessionSettings(mergeSettingsLayers([user, project, ...overrides, { profile }], this.inputs.env));
    const key = JSON.stringify(own);
    const engine = this.bySettings.get(key) ?? createEngine({ ...this.here.settings, ...own }, this.inputs);
    this.bySettings.set(key, engine);
    return engine;
  }
}
