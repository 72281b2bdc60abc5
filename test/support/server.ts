import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type IncomingHttpHeaders, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { PROGRAM } from './run.ts';
import type { Sandbox } from './sandbox.ts';

/** Runs `obs serve` on a free loopback port, and stops it when the test ends. */
export async function startServer(sandbox: Sandbox, args: string[] = [], env = {}) {
  const options = { cwd: sandbox.folder, env: { ...sandbox.env, ...env } };
  const child = spawn(process.execPath, [PROGRAM, 'serve', '--port', '0', '--json', ...args], options);
  const [exited, stderr] = [once(child, 'exit'), text(child.stderr)];
  const stop = async () => {
    child.kill();
    return { status: (await exited)[0], stderr: await stderr };
  };
  onTestFinished(async () => void (await stop()));
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!line) throw new Error(await stderr);
  const { url } = JSON.parse(line);
  const token = new URL(url).searchParams.get('token');

  /** Unlike `fetch`, this sends the path and the Host header unchanged. */
  const get = async (path: string, given: IncomingHttpHeaders = {}, method = 'GET', sent?: string) => {
    const headers = Object.fromEntries(
      Object.entries({ authorization: `Bearer ${token}`, ...given }).filter(([, value]) => value !== undefined),
    );
    const [response] = await once(
      request({ host: '127.0.0.1', port: new URL(url).port, path, headers, method }).end(sent),
      'response',
    );
    const body = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, headers: response.headers, body: isJson && body ? JSON.parse(body) : body };
  };
  return { url, token, get, stop };
}
