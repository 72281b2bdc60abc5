import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { HonoRequest, MiddlewareHandler } from 'hono';
import { auth } from 'hono/utils/basic-auth';
import { timingSafeEqual } from 'hono/utils/buffer';

export interface Access {
  /** The address or name that it listens on. */
  host: string;
  /** More names that a request may call it by. */
  allowHost: string[];
  token: string | undefined;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  return host === 'localhost' || (isIP(host) > 0 && LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'));
}

/** A site can point a name of its own at this machine, and its pages would then be allowed to read the answers. */
function isOwnName(header: string, { host, allowHost }: Access): boolean {
  const [, inBrackets, bare] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header.toLowerCase()) ?? [];
  const name = inBrackets ?? bare;
  if (!name) return false;
  if (isLoopback(name) || allowHost.some((each) => each.toLowerCase() === name)) return true;
  return !isLoopback(host) && (isIP(name) > 0 || [host, hostname()].some((each) => each.toLowerCase() === name));
}

/** A program sends it as a bearer token. A browser asks for it as a password, with any user name. */
function hasToken(request: HonoRequest, token: string): Promise<boolean> {
  const [, bearer] = /^Bearer +(.+)$/i.exec(request.header('authorization') ?? '') ?? [];
  return timingSafeEqual(token, bearer ?? auth(request.raw)?.password ?? '');
}

/** Another site may link to the page, but may not have a browser load anything unseen. */
function isFromAnotherSite(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site') ?? 'none';
  return !['none', 'same-origin'].includes(site) && request.header('sec-fetch-dest') !== 'document';
}

export function guard(access: Access): MiddlewareHandler {
  return async (context, next) => {
    const { req: request } = context;
    if (!isOwnName(request.header('host') ?? '', access))
      return context.json({ error: 'this server does not go by that host name; see --allow-host' }, 403);
    if (isFromAnotherSite(request)) return context.json({ error: 'other sites cannot use this server' }, 403);
    if (access.token !== undefined && !(await hasToken(request, access.token))) {
      const error = 'give the token as "Authorization: Bearer TOKEN", or in a browser as the password';
      return context.json({ error }, 401, { 'WWW-Authenticate': 'Basic realm="obs", charset="UTF-8"' });
    }
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return context.json({ error: 'this API only reads' }, 405, { Allow: 'GET, HEAD' });
    return next();
  };
}
