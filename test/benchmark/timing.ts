import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { median } from 'simple-statistics';

export interface Command {
  /** The arguments of `node`. */
  args: string[];
  /** Called before each run. The process gets only these variables and `PATH`. */
  env(): { HOME: string } & Record<string, string>;
}

export interface Timing {
  seconds: number;
  mib: number;
}

const REPORTS_PEAK_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

function run({ args, env }: Command, nodeFlags: string[]): { seconds: number; stderr: string } {
  const environment = { PATH: process.env.PATH, ...env() };
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [...nodeFlags, ...args], {
    cwd: environment.HOME,
    env: environment,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${args.join(' ')}: ${stderr}`);
  return { seconds: (performance.now() - started) / 1000, stderr };
}

/**
 * Returns the command's median time and highest peak memory. A `peer` command runs alternately with it, and `ratio`
 * compares their median times.
 */
export function timeCommand(runs: number, command: Command, peer?: Command): Timing & { ratio?: number } {
  const pairs = Array.from({ length: runs }, () => ({
    peer: peer ? run(peer, []).seconds : 0,
    own: run(command, ['--import', REPORTS_PEAK_MEMORY]),
  }));
  const seconds = median(pairs.map(({ own }) => own.seconds));
  return {
    seconds,
    mib: Math.max(...pairs.map(({ own }) => Number(own.stderr.trim().split('\n').at(-1)) / 1024)),
    ...(peer && { ratio: seconds / median(pairs.map((pair) => pair.peer)) }),
  };
}

/** Starts `obs serve --json`, and returns the median time of a request and the server's peak memory. */
export async function timeRequest(runs: number, { args, env }: Command, route: string): Promise<Timing> {
  const environment = { PATH: process.env.PATH, ...env() };
  const server = spawn(process.execPath, ['--import', REPORTS_PEAK_MEMORY, ...args], {
    cwd: environment.HOME,
    env: environment,
  });
  const url = new URL(JSON.parse(String(await once(server.stdout, 'data'))).url);
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
  const times: number[] = [];
  while (times.length < runs) {
    const started = performance.now();
    const response = await fetch(url.origin + route, { headers });
    const body = await response.text();
    if (!response.ok) throw new Error(`${route}: ${body}`);
    times.push((performance.now() - started) / 1000);
  }
  server.kill();
  return { seconds: median(times), mib: Number((await text(server.stderr)).trim().split('\n').at(-1)) / 1024 };
}
