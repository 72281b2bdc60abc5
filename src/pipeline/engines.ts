import { once } from '../base/once.ts';
import { type ProjectFolders, SESSION_KEYS, type SessionPlace } from '../config/project-folders.ts';
import type { SettingsLayer } from '../config/schema.ts';
import { type Layers, type Settings, settingsFrom } from '../config/settings.ts';
import { type Engine, engineWith, type Surroundings } from './engine.ts';

/** `own`: those of the project that the session ran in. `here`: those of the working folder. */
export type WhoseSettings = 'own' | 'here';

/** With no place, the engine of a session that belongs to no project. */
export type EngineOf = (place?: SessionPlace) => Engine;

function sessionSettings(settings: Settings): Partial<Settings> {
  return Object.fromEntries(SESSION_KEYS.map((key) => [key, settings[key]]));
}

/** The working folder's engine, and one for each project that has other settings. */
export class Engines {
  readonly here: Engine;
  readonly layers: Layers;
  /** With the user's settings, and no project's. */
  readonly base: () => Engine = once(() => this.under({}));
  private readonly folders: ProjectFolders;
  private readonly surroundings: Surroundings;
  private readonly byLayer: Map<SettingsLayer, Engine> = new Map();
  private readonly bySettings: Map<string, Engine>;

  constructor(layers: Layers, folders: ProjectFolders, surroundings: Surroundings) {
    const settings = settingsFrom([layers.user, layers.project, ...layers.overrides], surroundings.env);
    this.here = engineWith(settings, surroundings);
    this.layers = layers;
    this.folders = folders;
    this.surroundings = surroundings;
    this.bySettings = new Map([[JSON.stringify(sessionSettings(settings)), this.here]]);
  }

  of(place: SessionPlace, whose: WhoseSettings = 'own'): Engine {
    if (whose === 'here') return this.here;
    const layer = this.folders.of(place).settings;
    const engine = this.byLayer.get(layer) ?? this.under(layer);
    this.byLayer.set(layer, engine);
    return engine;
  }

  chooser(whose: WhoseSettings): EngineOf {
    return (place = { project_path: null }) => this.of(place, whose);
  }

  private under(project: SettingsLayer): Engine {
    const { user, overrides } = this.layers;
    const { profile } = this.here.settings;
    const own = sessionSettings(settingsFrom([user, project, ...overrides, { profile }], this.surroundings.env));
    const key = JSON.stringify(own);
    const engine = this.bySettings.get(key) ?? engineWith({ ...this.here.settings, ...own }, this.surroundings);
    this.bySettings.set(key, engine);
    return engine;
  }
}
