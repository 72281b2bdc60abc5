import { lastPathSegment } from '../base/path.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import type { FileEdit } from '../session/session.ts';
import type { FileKind, TaskStep } from './task.ts';

const CODE_FILE_REGEX =
  /\.(?:[cm]?[jt]sx?|py[ix]?|ipynb|go|rs|java|kts?|scala|groovy|swift|mm?|c|cc|cpp|cxx|h|hpp|cuh?|cs|fs|vb|rb|erb|php|pl|lua|r|jl|dart|exs?|heex|erl|hs|ml|clj|zig|nim|sol|sh|bash|zsh|fish|nu|ps1|psm1|bat|sql|vue|svelte|astro|html?|s?css|sass|less|tf|proto|gd|glsl|wgsl|f90|v|sv|el|vim)$/i;
const CONFIG_FILE_REGEX =
  /(?:\.(?:json[c5]?|ya?ml|toml|xml|ini|cfg|conf|gradle|sbt|cabal|csproj|props|properties|neon|mod|cmake|mk|tex|snap|golden)|(?:^|\/)(?:Makefile|Dockerfile|Rakefile|Gemfile|[Jj]ustfile|CMakeLists\.txt|\.(?:\w+rc|\w+ignore|flake8|rspec|editorconfig)))$/i;
const TEST_PATH_REGEX =
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|testdata|[\w.]+\.Tests?)\/|(?:^|\/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:tests?|spec)\.\w+$/i;
const TEST_CLASS_FILE_REGEX = /[a-z](?:Tests?|Spec|Suite|IT)\.\w+$/;
const TEMPORARY_PATH_REGEX = /^(?:\/private)?\/(?:tmp|var\/folders|var\/tmp|dev)\/|\/AppData\/Local\/Temp\/|^\$/;
const BUILD_OUTPUT_FOLDER_REGEX =
  /(?:^|\/)(?:__pycache__|node_modules|bin|obj|build|dist|target|coverage|te?mp|out(?:put)?|[\w-]*(?:[Rr]esults|[Rr]eports))$/;
const AGENT_NOTES_PATH_REGEX = /\/\.claude\/(?:plans|projects|todos)\//;
/** A placeholder path for edits whose files the log does not name. */
export const UNKNOWN_FILE_PATH = '(unnamed)';

export function fileKindOf(path: string): FileKind {
  if (path === UNKNOWN_FILE_PATH || CODE_FILE_REGEX.test(path)) return 'code';
  return CONFIG_FILE_REGEX.test(path) ? 'config' : 'text';
}

/** A CI workflow is a script that happens to be written in YAML. */
export function isWorkflowFile(path: string): boolean {
  return /(?:^|\/)(?:\.github\/(?:workflows|actions)\/.+|\.gitlab-ci|\.circleci\/config)\.ya?ml$/.test(path);
}

export function isTestFile(path: string): boolean {
  return TEST_PATH_REGEX.test(path) || TEST_CLASS_FILE_REGEX.test(path);
}

const COMMENT_LINE_REGEX = /^(?:\/\/(?!go:)|(?:#|--|;;)(?: |$)|\/?\*+(?: |\/|$)|"""[^"]*(?:""")?$)/;
/** A docstring line: several plain words, with no leading keyword or code punctuation. */
const DOCSTRING_LINE_REGEX =
  /^(?!(?:return|import|from|raise|throw|assert|if|elif|else|for|while|with|del|yield|await|use|using|package|new|let|var|const|case|export)\b)(?!.*[=;{}<>[\]]|.*\w\(|.*["'],?$)(?:\S+ +){0,3}[A-Za-z]+ [a-z]+ [a-z]+ [a-z]/;

/** An edit that only changes comments or docstrings needs no check. */
function changesOnlyComments({ path, mode, removed, added }: FileEdit): boolean {
  if (mode !== 'update' || added === '' || fileKindOf(path) !== 'code') return false;
  const isProse = (line: string): boolean =>
    line === '' || COMMENT_LINE_REGEX.test(line) || (path.endsWith('.py') && DOCSTRING_LINE_REGEX.test(line));
  return `${removed}\n${added}`.split('\n').every((line) => line.length < 300 && isProse(line.trim()));
}

/** Whether an edit changes code, config or text. Deleting a test folder is code, unless it holds only output. */
export function fileKindOfEdit(edit: FileEdit): FileKind {
  if (changesOnlyComments(edit)) return 'text';
  const isTestFolder = isTestFile(`${edit.path}/`) && !lastPathSegment(edit.path).includes('.');
  return edit.mode === 'delete' && isTestFolder && !BUILD_OUTPUT_FOLDER_REGEX.test(edit.path)
    ? 'code'
    : fileKindOf(edit.path);
}

/** Temporary scripts and the agent's own notes are not part of the work. */
export function isScratchPath(path: string, workingFolder: string | null): boolean {
  if (AGENT_NOTES_PATH_REGEX.test(path)) return true;
  if (!TEMPORARY_PATH_REGEX.test(path)) return false;
  return workingFolder === null ? path.split('/').length <= 3 : !isWithin(path, normaliseFolder(workingFolder));
}

/** Whether the step changed code or settings. */
export function changesBehaviour(step: TaskStep): boolean {
  return step.changes.some((change) => change.kind !== 'text');
}

export function changesCode(step: TaskStep): boolean {
  return step.changes.some((change) => change.kind === 'code');
}
