import { type Invocation, operandsOf } from '../session/invocation.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import type { Step } from '../session/session.ts';
import type { Change, FileKind, TaskStep } from './task.ts';

const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|py[ix]?|ipynb|go|rs|java|kts?|scala|groovy|swift|mm?|c|cc|cpp|cxx|h|hpp|cuh?|cs|fs|vb|rb|php|pl|lua|r|jl|dart|exs?|heex|erl|hs|ml|clj|zig|nim|sol|sh|bash|zsh|fish|nu|ps1|psm1|bat|sql|vue|svelte|astro|html?|s?css|sass|less|tf|proto|gd|glsl|wgsl|f90|v|sv|el|vim)$/i;
const CONFIG_FILE =
  /(?:\.(?:json[c5]?|ya?ml|toml|xml|ini|cfg|gradle|csproj|mod|cmake|mk|tex)|(?:^|\/)(?:Makefile|Dockerfile|CMakeLists\.txt))$/i;
const TEMPORARY_FOLDER = /^(?:\/private)?\/(?:tmp|var\/folders|var\/tmp|dev)\/|\/AppData\/Local\/Temp\/|^\$/;
const AGENT_NOTES = /\/\.claude\/(?:plans|projects|todos)\//;
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl)$/;
const SCRIPT_WRITES = /open\([^()\n]{1,200},\s*['"][wa]|\.write_text\(|writeFileSync\(/;
const QUOTED_PATH = /['"]([\w./\\:@[\]-]{1,200}\.\w{1,6})['"]/g;
/** Stands for the files of a patch or an edit tool that does not name them. */
export const UNNAMED_CODE = '(unnamed)';

function fileKindOf(path: string): FileKind {
  if (path === UNNAMED_CODE || CODE_FILE.test(path)) return 'code';
  return CONFIG_FILE.test(path) ? 'config' : 'text';
}

/** A throwaway script or the agent's own notes are no part of the work. */
function isScratch(path: string, workingFolder: string | null): boolean {
  if (AGENT_NOTES.test(path)) return true;
  if (!TEMPORARY_FOLDER.test(path)) return false;
  return workingFolder === null ? path.split('/').length <= 3 : !isWithin(path, workingFolder);
}

export function editsInPlace({ program, args }: Invocation): boolean {
  return /^(?:g?sed|perl)$/.test(program) && args.some((arg) => /^(?:-[a-zA-Z0]{0,3}i|--in-place)/.test(arg));
}

function filesWrittenBy(invocation: Invocation): readonly string[] {
  const { program, args, writes, input } = invocation;
  if (editsInPlace(invocation) || program === 'tee')
    return operandsOf(invocation).filter((arg) => /^[^\s|;]+\.\w+$/.test(arg));
  const appliesPatch =
    program === 'git' ? args[0] === 'apply' && !args.includes('--check') : /^(?:apply_)?patch$/.test(program);
  if (appliesPatch) return [UNNAMED_CODE];
  const script = INTERPRETER.test(program) ? `${input}\n${args.join('\n')}` : '';
  if (SCRIPT_WRITES.test(script)) return [...script.matchAll(QUOTED_PATH)].slice(0, 1).map((match) => match[1] ?? '');
  return writes;
}

/** The files that a step changed, and the position of the last of its programs that changed code. */
export function changesOf(step: Step, workingFolder: string | null): { changes: Change[]; lastWriter: number } {
  const toChanges = (paths: string[]): Change[] =>
    paths
      .map(normaliseFolder)
      .filter((path) => !isScratch(path, workingFolder))
      .map((path) => ({ path, kind: fileKindOf(path) }));
  if (step.status === 'rejected' || step.status === 'cancelled') return { changes: [], lastWriter: -1 };
  if (step.toolKind === 'edit') {
    const paths = step.paths.length > 0 ? step.paths : [UNNAMED_CODE];
    const changes = step.status === 'failed' ? [] : toChanges(paths);
    const isProse = step.replacements.length > 0 && step.replacements.every(({ onlyComments }) => onlyComments);
    return { changes: isProse ? changes.map(({ path }) => ({ path, kind: 'text' })) : changes, lastWriter: -1 };
  }

  let folder = '';
  const byProgram = step.invocations.map((invocation) => {
    if (invocation.program === 'cd') folder = `${invocation.args[0]}/`;
    const inScratch = TEMPORARY_FOLDER.test(folder) && !folder.startsWith('$(');
    return toChanges(
      filesWrittenBy(invocation).map((path) => (inScratch && !path.startsWith('/') ? folder + path : path)),
    );
  });
  const lastWriter = byProgram.findLastIndex((changes) => changes.some((change) => change.kind === 'code'));
  return { changes: byProgram.flat(), lastWriter };
}

export function changesCode(step: TaskStep): boolean {
  return step.changes.some((change) => change.kind === 'code');
}
