import { lastPathSegment } from '../base/path.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import type { FileEdit } from '../session/session.ts';
import type { FileKind, TaskStep } from './task.ts';

const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|py[ix]?|ipynb|go|rs|java|kts?|scala|groovy|swift|mm?|c|cc|cpp|cxx|h|hpp|cuh?|cs|fs|vb|rb|erb|php|pl|lua|r|jl|dart|exs?|heex|erl|hs|ml|clj|zig|nim|sol|sh|bash|zsh|fish|nu|ps1|psm1|bat|sql|vue|svelte|astro|html?|s?css|sass|less|tf|proto|gd|glsl|wgsl|f90|v|sv|el|vim)$/i;
const CONFIG_FILE =
  /(?:\.(?:json[c5]?|ya?ml|toml|xml|ini|cfg|conf|gradle|sbt|cabal|csproj|props|properties|neon|mod|cmake|mk|tex|snap|golden)|(?:^|\/)(?:Makefile|Dockerfile|Rakefile|Gemfile|[Jj]ustfile|CMakeLists\.txt|\.(?:\w+rc|\w+ignore|flake8|rspec|editorconfig)))$/i;
const TEST_FILE =
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|testdata|[\w.]+\.Tests?)\/|(?:^|\/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:tests?|spec)\.\w+$/i;
const TEST_CLASS_FILE = /[a-z](?:Tests?|Spec|Suite|IT)\.\w+$/;
const TEMPORARY_FOLDER = /^(?:\/private)?\/(?:tmp|var\/folders|var\/tmp|dev)\/|\/AppData\/Local\/Temp\/|^\$/;
const BUILD_OUTPUT =
  /(?:^|\/)(?:__pycache__|node_modules|bin|obj|build|dist|target|coverage|te?mp|out(?:put)?|[\w-]*(?:[Rr]esults|[Rr]eports))$/;
const AGENT_NOTES = /\/\.claude\/(?:plans|projects|todos)\//;
/** A placeholder path for edits whose files the log does not name. */
export const UNNAMED_CODE = '(unnamed)';

export function fileKindOf(path: string): FileKind {
  if (path === UNNAMED_CODE || CODE_FILE.test(path)) return 'code';
  return CONFIG_FILE.test(path) ? 'config' : 'text';
}

export function isTestFile(path: string): boolean {
  return TEST_FILE.test(path) || TEST_CLASS_FILE.test(path);
}

const COMMENT_LINE = /^(?:\/\/(?!go:)|(?:#|--|;;)(?: |$)|\/?\*+(?: |\/|$)|"""[^"]*(?:""")?$)/;
/** A docstring line: several plain words, with no leading keyword or code punctuation. */
const PROSE_LINE =
  /^(?!(?:return|import|from|raise|throw|assert|if|elif|else|for|while|with|del|yield|await|use|using|package|new|let|var|const|case|export)\b)(?!.*[=;{}<>[\]]|.*\w\(|.*["'],?$)(?:\S+ +){0,3}[A-Za-z]+ [a-z]+ [a-z]+ [a-z]/;

/** An edit that only changes comments or docstrings needs no check. */
function changesOnlyProse({ path, mode, removed, added }: FileEdit): boolean {
  if (mode !== 'update' || added === '' || fileKindOf(path) !== 'code') return false;
  const isProse = (line: string): boolean =>
    line === '' || COMMENT_LINE.test(line) || (path.endsWith('.py') && PROSE_LINE.test(line));
  return `${removed}\n${added}`.split('\n').every((line) => line.length < 300 && isProse(line.trim()));
}

/** Deleting a test folder counts as a code change, unless the folder is build or test output. */
export function kindOfEdit(edit: FileEdit): FileKind {
  if (changesOnlyProse(edit)) return 'text';
  const isTestFolder = isTestFile(`${edit.path}/`) && !lastPathSegment(edit.path).includes('.');
  return edit.mode === 'delete' && isTestFolder && !BUILD_OUTPUT.test(edit.path) ? 'code' : fileKindOf(edit.path);
}

/** Temporary scripts and the agent's own notes are not part of the work. */
export function isScratch(path: string, workingFolder: string | null): boolean {
  if (AGENT_NOTES.test(path)) return true;
  if (!TEMPORARY_FOLDER.test(path)) return false;
  return workingFolder === null ? path.split('/').length <= 3 : !isWithin(path, normaliseFolder(workingFolder));
}

export function changesCode(step: TaskStep): boolean {
  return step.changes.some((change) => change.kind === 'code');
}
