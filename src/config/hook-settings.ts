import type { JSONPath } from 'jsonc-parser';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { asObject, asText, isObject, isSameJson, type JsonObject } from '../base/json.ts';
import { lastPathSegment } from '../base/path.ts';
import { parseShell } from '../session/shell.ts';
import { setJsoncValue } from './settings-text.ts';

const SESSION_EVENTS = ['SessionStart', 'SessionEnd'];
const NUDGE_EVENTS = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'Stop'];
/** Claude Code's default timeout for most events is ten minutes. */
const HOOK_TIMEOUT_SECONDS = 10;
/** In a long session the status line needs another run to catch up, and there may be no event to trigger one. */
const STATUS_LINE_REFRESH_SECONDS = 10;

const OBS_HOOK_COMMAND_REGEX = /^(?:agent-)?obs(?:\.js)? hook(?: statusline| --nudges)?$/;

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

function handlerCommand(handler: unknown): string {
  return asText(asObject(handler).command).trim();
}

/** True if the handler only calls `obs hook`. A command that does more belongs to the user. */
function isObsHandler(handler: unknown): boolean {
  const [call, ...others] = parseShell(handlerCommand(handler).replace(/ \|\| true$/, ''));
  const words = call?.program.startsWith('node') ? call.args : [call?.program ?? '', ...(call?.args ?? [])];
  return (
    others.length === 0 && OBS_HOOK_COMMAND_REGEX.test([lastPathSegment(words[0] ?? ''), ...words.slice(1)].join(' '))
  );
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

function findObsHandlers(settings: JsonObject): { event: string; group: number; at: number; command: string }[] {
  return Object.entries(asObject(settings.hooks)).flatMap(([event, groups]) =>
    arrayOrEmpty(groups).flatMap((each, group) =>
      arrayOrEmpty(asObject(each).hooks).flatMap((handler, at) =>
        isObsHandler(handler) ? { event, group, at, command: handlerCommand(handler) } : [],
      ),
    ),
  );
}

export function installedObsCommands(settings: JsonObject): string[] {
  const statusLine = [settings.statusLine].filter(isObsHandler).map(handlerCommand);
  return [...new Set([...findObsHandlers(settings).map(({ command }) => command), ...statusLine])];
}

export function installedHooks(settings: JsonObject): InstalledHooks {
  const handlers = findObsHandlers(settings);
  return {
    scoring: handlers.some(({ event }) => event === 'SessionEnd'),
    nudges: handlers.some(({ command }) => command.includes(' --nudges')),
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
    const { event, group, at, command } = handler;
    const path = ['hooks', event, group, 'hooks', at];
    if (!events.includes(event) || handlers.find((each) => each.event === event) !== handler) file.remove(path);
    else if (command !== hook) file.set([...path, 'command'], hook);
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
  } else if (isObsHandler(statusLine) && handlerCommand(statusLine) !== statusline)
    file.set(['statusLine', 'command'], statusline);
  return file.text === original ? text : file.text;
}
