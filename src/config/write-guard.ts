import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { UserError } from '../base/errors.ts';
import { claudeFolder } from '../sources/claude-code/layout.ts';
import { discover } from '../sources/discover.ts';
import { inHome } from '../sources/folders.ts';
import type { Environment } from '../sources/format.ts';
import { readStart } from '../sources/input/bytes.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import { dataFolder, SETTINGS_FILE, userDatabasePath, userSettingsFile } from './locations.ts';
import { isInside, linkTarget, realPathOf, repositoryRoot } from './repository.ts';
import { type FileChange, withWriteErrors, writeAtomically } from './write-file.ts';

/** The kind of file being written. `metrics` is a folder of metrics files. */
export type OutputKind = 'report' | 'baseline' | 'failures' | 'rules' | 'settings' | 'metrics';

export interface WriteContext {
  env: Environment;
  cwd: string;
}

const RULES_FILE =
  /[\\/](?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|copilot-instructions\.md|\.\w+rules|\.\w+[\\/]rules[\\/].+)$/i;
const IN_GIT_FOLDER = /[\\/]\.git(?:[\\/]|$)/i;
const AGENT_SETTINGS = /[\\/]\.claude[\\/]settings(?:\.local)?\.json$/i;
const STORE_ENTRY = /^(?:(?:user|cache)\.db(?:-\w+)?|metrics|hooks|folders|serve-token)$/i;

const OBS_REPORT_START =
  /^(?:\{"schema_version":\d+,"id"|\{"resourceLogs"|\{\s*"window": ?\{\s*"days"|schema_version,|<)/;

/** A baseline is recognised by a key, without parsing it, so that one with a merge conflict can still be replaced. */
const REPLACEABLE_CONTENT: Partial<Record<OutputKind, [RegExp, string]>> = {
  baseline: [/"baseline_version"/, 'a baseline'],
  failures: [/^.{0,20}"format": ?"obs-failures"/s, 'an export'],
};

/**
 * Whether the path is among the user's personal settings and rules. Symlinks there are trusted, even if they are kept
 * in git.
 */
export function isUserConfigFile(path: string, env: Environment): boolean {
  const folders = [claudeFolder(env), env.CODEX_HOME || inHome(env, '.codex'), inHome(env, '.gemini')];
  return path === userSettingsFile(env) || folders.includes(dirname(path));
}

/**
 * The enclosing repository, which may have come from someone else. For a download without `.git`, this is the working
 * folder.
 */
function untrustedRoot(folder: string, { env, cwd }: WriteContext): string | null {
  const isDownload = isInside(folder, realPathOf(cwd)) && !isInside(realPathOf(inHome(env)), realPathOf(cwd));
  return repositoryRoot(folder, env) ?? (isDownload ? realPathOf(cwd) : null);
}

/** Throws if the path goes through a symlink in a repository that points outside the working tree or into `.git`. */
export function checkLinks(path: string, context: WriteContext): void {
  if (isUserConfigFile(path, context.env)) return;
  for (let part = path; dirname(part) !== part; part = dirname(part)) {
    const root = linkTarget(part) === null ? null : untrustedRoot(realPathOf(dirname(part)), context);
    if (root === null) continue;
    const target = realPathOf(part);
    if (!isInside(target, root) || relative(root, target).toLowerCase().split(sep).includes('.git'))
      throw new UserError(
        `${part} is a link to ${target}, outside the project's files; if you mean that, give its own path`,
      );
  }
}

/** Why this kind of file must never be written to this resolved path, or null if it may be. */
function reservedPathReason(path: string, kind: OutputKind, env: Environment): string | null {
  const [entry = ''] = relative(realPathOf(dataFolder(env)), path).split(sep);
  const isOtherStore =
    kind === 'metrics' && basename(path) === 'metrics' && existsSync(userDatabasePath(dirname(path)));
  if (STORE_ENTRY.test(entry) || isOtherStore || basename(path) === 'user.db')
    return 'it is part of the data that obs stores';
  if (defaultLogFolders(env).some((folder) => isInside(path, realPathOf(folder.path))))
    return "it is in an agent's log folder";
  if (IN_GIT_FOLDER.test(path)) return "it is among git's own files";
  const ownSettings = [userSettingsFile(env), join(claudeFolder(env), 'settings.json')].map((each) => realPathOf(each));
  const isSettings =
    basename(path).toLowerCase() === SETTINGS_FILE || AGENT_SETTINGS.test(path) || ownSettings.includes(path);
  if (isSettings && kind !== 'settings') return 'it is a settings file';
  return RULES_FILE.test(path) && kind !== 'rules' ? 'it is a rules file' : null;
}

/**
 * Why an existing file must not be overwritten. If the user omits a flag's value, the flag takes the next argument,
 * which is often a transcript.
 */
function protectedFileReason(path: string, kind: OutputKind): string | null {
  const { transcripts, metricsFiles } = discover([path]);
  if (transcripts.length + metricsFiles.length > 0) return 'it holds a session';
  const start = readStart(path).trimStart();
  if (start === '' || kind === 'settings') return null;
  const [signature, name] = REPLACEABLE_CONTENT[kind] ?? [];
  if (signature) return signature.test(start) ? null : `it is not ${name}`;
  // Protect logs that obs cannot parse too. Exports are also matched by extension, because a spreadsheet may have
  // re-encoded them.
  const holdsData = /^(?:\[\s*)?\{|\0/.test(start) || /\.(?:jsonl|ndjson|gz|zst)$/i.test(path);
  const isReport = kind === 'report' && (OBS_REPORT_START.test(start) || /\.(?:csv|html?|xml)$/i.test(path));
  return holdsData && !isReport ? 'it holds a log or other data that obs did not write' : null;
}

/** Returns the resolved path to write to. Every write outside the data folder must pass this check first. */
export function checkWritePath(path: string, kind: OutputKind, context: WriteContext): string {
  return withWriteErrors(path, () => {
    checkLinks(path, context);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && !stats.isFile() && !stats.isDirectory()) {
      if (kind === 'report' || kind === 'failures') return path;
      throw new UserError('not a regular file');
    }
    if (stats?.isDirectory() && kind !== 'metrics')
      throw new UserError('is a folder; give the name of the file to write');
    const real = realPathOf(path);
    const reason =
      reservedPathReason(real, kind, context.env) ??
      (basename(path) === SETTINGS_FILE && kind !== 'settings' ? 'it is a settings file' : null) ??
      (stats?.isFile() ? protectedFileReason(real, kind) : null);
    if (reason) throw new UserError(`${reason}, so it is left as it is`);
    // Check explicitly, because writing a temporary file and renaming it would bypass read-only permissions.
    if (stats?.isFile()) accessSync(real, constants.W_OK);
    return real;
  });
}

export function writeGuarded(change: FileChange, kind: OutputKind, context: WriteContext): void {
  const path = checkWritePath(change.path, kind, context);
  // A rename would replace a pipe or a device, such as /dev/null, with a regular file.
  if (existsSync(path) && !statSync(path).isFile())
    withWriteErrors(path, () => writeFileSync(path, change.content ?? ''));
  else writeAtomically({ ...change, path });
}
