import { execFile } from 'node:child_process';
import { Console } from 'node:console';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { main } from '../../src/cli/main.ts';

export const PROGRAM = fileURLToPath(new URL('../../bin/obs.js', import.meta.url));

export interface RunOptions {
  input: string | Uint8Array;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export interface RunResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

let isRunning = false;

/** Calls `main` with this process's environment, folder and streams swapped for those of the run. */
export async function runInProcess(args: string[], { input, env, cwd }: RunOptions): Promise<RunResult> {
  if (isRunning) throw new Error('Another command is still running in this process. Is an "await" missing?');
  const original = { env: { ...process.env }, cwd: process.cwd(), console };
  const argv = [process.execPath, PROGRAM, ...args];
  const stdin = Readable.from([Buffer.from(input)], { objectMode: false });
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const output = Promise.all([text(stdout), text(stderr)]);
  process.chdir(cwd);
  setEnvironment(env);
  globalThis.console = new Console(stdout, stderr);
  const restore = override(process, { argv, stdin, stdout, stderr });
  isRunning = true;
  try {
    await main(argv);
    stdout.end();
    stderr.end();
    const [out, err] = await output;
    return { status: Number(process.exitCode ?? 0), stdout: out, stderr: err };
  } finally {
    isRunning = false;
    process.exitCode = undefined;
    restore();
    globalThis.console = original.console;
    setEnvironment(original.env);
    process.chdir(original.cwd);
  }
}

/** Starts the built program. */
export function runAsProcess(args: string[], { input, env, cwd }: RunOptions): Promise<RunResult> {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [PROGRAM, ...args], { env, cwd }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    // The program may end without reading its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** In place, since `os.homedir()` and the time zone do not see an object that is assigned to `process.env`. */
function setEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

/** Returns a function that puts the old properties back. Assigning would not do: `process.stdout` has no setter. */
function override(target: object, values: object): () => void {
  const original = Object.keys(values).map((name) => [name, Object.getOwnPropertyDescriptor(target, name)]);
  Object.defineProperties(target, Object.getOwnPropertyDescriptors(values));
  return () => void Object.defineProperties(target, Object.fromEntries(original));
}
