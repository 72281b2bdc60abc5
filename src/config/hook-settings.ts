import type { JSONPath } from 'jsonc-parser';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { asObject, isObject, isSameJson, type JsonObject } from '../base/json.ts';
import { parseObsHandler } from './hook-command.ts';
import { setJsoncValue } from './settings-text.ts';

const SESSION_EVENTS = ['SessionStart', 'SessionEnd'];
const NUDGE_EVENTS = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'Stop'];
/** Claude Code's default timeout for most events is ten minutes. */
const HOOK_TIMEOUT_SECONDS = 10;
/** In a long session the status line needs another run to catch up, and there may be no event to trigger one. */
const STATUS_LINE_REFRESH_SECONDS = 10;

export interface InstalledHooks {
  scoring: boolean;
  nudges: boolean;
  statusline: boolean;
}

/** The commands to install. Null means that part should not be installed. */
export interface WantedHooks {
  hook: string | null;
  nudges: boolean;
  statusline: string | null;
}

function isObsHandler(handler: unknown): boolean {
  return parseObsHandler(handler) !== null;
}

function arrayOrEmpty(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Claude Code reads plain JSON, with no comments. */
export function parseHookSettings(text: string): JsonObject {
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new UserError(`not valid JSON: ${errorMessageOf(error)}`);
  }
  if (!isObject(settings)) throw new UserError('not a JSON object');
  const { hooks = {} } = settings;
  if (!isObject(hooks)) throw new UserError('"hooks" is not an object');
  const invalidEvent = [...SESSION_EVENTS, ...NUDGE_EVENTS].find(
    (event) => event in hooks && !Array.isArray(hooks[event]),
  );
  if (invalidEvent) throw new UserError(`"hooks.${invalidEvent}" is not a list`);
  return settings;
}

function findObsHandlers(settings: JsonObject): { event: string; group: number; at: number; words: string[] }[] {
  return Object.entries(asObject(settings.hooks)).flatMap(([event, groups]) =>
    arrayOrEmpty(groups).flatMap((each, group) =>
      arrayOrEmpty(asObject(each).hooks).flatMap((handler, at) => {
        const words = parseObsHandler(handler);
        return words ? { event, group, at, words } : [];
      }),
    ),
  );
}

/** The programs and arguments of all of obs's hooks and its status line. */
export function installedObsWords(settings: JsonObject): string[] {
  return [...findObsHandlers(settings).flatMap(({ words }) => words), ...(parseObsHandler(settings.statusLine) ?? [])];
}

export function installedHooks(settings: JsonObject): InstalledHooks {
  const handlers = findObsHandlers(settings);
  return {
    scoring: handlers.some(({ event }) => event === 'SessionEnd'),
    nudges: handlers.some(({ words }) => words.includes('--nudges')),
    statusline: isObsHandler(settings.statusLine),
  };
}

/** Edits the text in place, to preserve the formatting of the rest of the file. */
class HookSettingsEditor {
  text: string;

  constructor(text: string) {
    this.text = text.trim() === '' ? '{}\n' : text;
  }

  get settings(): JsonObject {
    return parseHookSettings(this.text);
  }

  valueAt(path: JSONPath): unknown {
    return path.reduce<unknown>((value, key) => (value as JsonObject | undefined)?.[key], this.settings);
  }

  set(path: JSONPath, value: unknown): void {
    const before = this.settings;
    this.text = setJsoncValue(this.text, path, value);
    // With a duplicate key, the edit changes the first occurrence but Claude Code reads the last.
    if (isSameJson(before, this.settings))
      throw new UserError(
        `a key in the path "${path.filter((key) => typeof key === 'string').join('.')}" appears twice`,
      );
  }

  /** Also removes `args`, with which Claude Code would take the whole command for a program's name. */
  setCommand(handler: JSONPath, command: string | null): void {
    const current = asObject(this.valueAt(handler));
    if (current.command !== command) this.set([...handler, 'command'], command);
    if ('args' in current) this.set([...handler, 'args'], undefined);
  }

  /** Also removes any enclosing list or object that would be left empty. */
  remove(path: JSONPath): void {
    const outer = path.slice(0, -1);
    const isOnlyChild = outer.length > 0 && Object.keys(this.valueAt(outer) as object).length === 1;
    // Removing a group's last handler removes the whole group, because a matcher alone does nothing.
    if (isOnlyChild) this.remove(outer.length === 4 ? outer.slice(0, -1) : outer);
    else this.set(path, undefined);
  }
}

/**
 * Adds and removes obs's hooks to match the wanted ones. Keeps the user's additions to an obs entry, such as a timeout.
 */
export function editObsHooks(text: string, { hook, nudges, statusline }: WantedHooks): string {
  const file = new HookSettingsEditor(text);
  const original = file.text;
  const events = hook === null ? [] : [...SESSION_EVENTS, ...(nudges ? NUDGE_EVENTS : [])];
  const handlers = findObsHandlers(file.settings);
  // Iterate backwards, so that a removal does not shift the remaining indices.
  for (const handler of handlers.toReversed()) {
    const { event, group, at } = handler;
    const path = ['hooks', event, group, 'hooks', at];
    if (!events.includes(event) || handlers.find((each) => each.event === event) !== handler) file.remove(path);
    else file.setCommand(path, hook);
  }
  for (const event of events.filter((wanted) => !handlers.some((each) => each.event === wanted))) {
    // A timeout on SessionEnd would make Claude Code wait longer for every other SessionEnd hook too.
    const handler = {
      type: 'command',
      command: hook,
      ...(event !== 'SessionEnd' && { timeout: HOOK_TIMEOUT_SECONDS }),
    };
    file.set(['hooks', event, -1], { hooks: [handler] });
  }

  const { statusLine } = file.settings;
  if (statusline === null) {
    if (isObsHandler(statusLine)) file.remove(['statusLine']);
  } else if (!statusLine) {
    file.set(['statusLine'], { type: 'command', command: statusline, refreshInterval: STATUS_LINE_REFRESH_SECONDS });
  } else if (isObsHandler(statusLine)) file.setCommand(['statusLine'], statusline);
  return file.text === original ? text : file.text;
}
