import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errorCode, errorMessageOf, UserError } from '../base/errors.ts';
import { isLoopback } from './access-control.ts';
import { createApp, type ServerConfig } from './app.ts';

const LISTEN_ERROR_MESSAGES: Record<string, string> = {
  EADDRINUSE: 'the port is in use; choose another with --port',
  EADDRNOTAVAIL: 'this machine has no such address',
};

export function validateHostAndToken(host: string, token: string | undefined): void {
  if (token === undefined && !isLoopback(host))
    throw new UserError(`other machines can reach ${host}, so it needs a token: set OBS_SERVE_TOKEN, or give --token`);
  if (token !== undefined && !/^[\x21-\x7e]+$/.test(token))
    throw new UserError('a token is one word of ASCII letters, digits and punctuation');
}

export async function listen(config: ServerConfig, port: number): Promise<{ server: Server; url: string }> {
  const { host } = config.access;
  // Stop Hono from replacing the global Response, which the endpoint client relies on.
  const server = createServer(getRequestListener(createApp(config).fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new UserError(
      `cannot listen on ${host} port ${port}: ${LISTEN_ERROR_MESSAGES[errorCode(error) ?? ''] ?? errorMessageOf(error)}`,
    );
  });
  return { server, url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/` };
}
