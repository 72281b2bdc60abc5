import { once } from '../base/once.ts';
import { type ProjectFolders, SESSION_KEYS, type SessionLocation } from '../config/project-folders.ts';
import type { SettingsLayer } from '../config/schema.ts';
import { type Settings, type SettingsLayers, settingsFrom } from '../config/settings.ts';
import { createEngine, type Engine, type EngineInputs } from './engine.ts';

/** `own` uses the settings of the session's project. `here` uses the working folder's settings. */
export type SettingsChoice = 'own' | 'here';

/** With no argument, returns the engine for a session outside any project. */
export type EngineLookup = (location?: SessionLocation) => Engine;

function sessionSettings(settings: Settings): Partial<Settings> {
  return Object.fromEntries(SESSION_KEYS.map((key) => [key, settings[key]]));
}

/** The working folder's engine, plus a cached engine for each project with different settings. */
export class Engines {
  readonly here: Engine;
  readonly layers: SettingsLayers;
  /** The engine with only the user's settings, and no project settings. */
  readonly base: () => Engine = once(() => this.forProjectLayer({}));
  private readonly folders: ProjectFolders;
  private readonly inputs: EngineInputs;
  private readonly byLayer: Map<SettingsLayer, Engine> = new Map();
  private readonly bySettings: Map<string, Engine>;

  constructor(layers: SettingsLayers, folders: ProjectFolders, inputs: EngineInputs) {
    const settings = settingsFrom([layers.user, layers.project, ...layers.overrides], inputs.env);
    this.here = createEngine(settings, inputs);
    this.layers = layers;
    this.folders = folders;
    this.inputs = inputs;
    this.bySettings = new Map([[JSON.stringify(sessionSettings(settings)), this.here]]);
  }

  of(location: SessionLocation, choice: SettingsChoice = 'own'): Engine {
    if (choice === 'here') return this.here;
    const layer = this.folders.forSession(location).settings;
    const engine = this.byLayer.get(layer) ?? this.forProjectLayer(layer);
    this.byLayer.set(layer, engine);
    return engine;
  }

  lookup(choice: SettingsChoice): EngineLookup {
    return (location = { project_path: null }) => this.of(location, choice);
  }

  private forProjectLayer(project: SettingsLayer): Engine {
    const { user, overrides } = this.layers;
    const { profile } = this.here.settings;
    const own = sessionSettings(settingsFrom([user, project, ...overrides, { profile }], this.inputs.env));
    const key = JSON.stringify(own);
    const engine = this.bySettings.get(key) ?? createEngine({ ...this.here.settings, ...own }, this.inputs);
    this.bySettings.set(key, engine);
    return engine;
  }
}
