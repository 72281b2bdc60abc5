import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Context, HonoRequest, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { auth } from 'hono/utils/basic-auth';
import { timingSafeEqual } from 'hono/utils/buffer';

export interface AccessConfig {
  /** The address or name that it listens on. */
  host: string;
  /** More names that a request may call it by. */
  allowHost: string[];
  token: string;
  /** Stands for the token in a browser's cookie and in a printed address, for as long as this process runs. */
  pass: string;
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  return host === 'localhost' || (isIP(host) > 0 && LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'));
}

/** A site can point a name of its own at this machine, and its pages would then be allowed to read the answers. */
function isAllowedHost(header: string, { host, allowHost }: AccessConfig): boolean {
  const [, inBrackets, bare] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header.toLowerCase()) ?? [];
  const name = inBrackets ?? bare;
  if (!name) return false;
  if (isLoopback(name) || allowHost.some((each) => each.toLowerCase() === name)) return true;
  return !isLoopback(host) && (isIP(name) > 0 || [host, hostname()].some((each) => each.toLowerCase() === name));
}

/** Cookies do not tell ports apart, so two servers on one machine need two names. */
function cookieName(request: HonoRequest): string {
  return `obs-${new URL(request.url).port}`;
}

/** A program sends it as a bearer token. A browser has it from the address, or asks for it as a password. */
async function hasToken(context: Context, { token, pass }: AccessConfig): Promise<boolean> {
  const { req: request } = context;
  const [, bearer] = /^Bearer +(.+)$/i.exec(request.header('authorization') ?? '') ?? [];
  const given = [bearer, auth(request.raw)?.password, request.query('token'), getCookie(context, cookieName(request))];
  const matches = await Promise.all(
    given.flatMap((each) => (each ? [timingSafeEqual(token, each), timingSafeEqual(pass, each)] : [])),
  );
  return matches.includes(true);
}

/** Another site may link to the page, but may not have a browser load anything unseen. */
function isFromAnotherSite(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site') ?? 'none';
  return !['none', 'same-origin'].includes(site) && request.header('sec-fetch-dest') !== 'document';
}

export function accessControl(access: AccessConfig): MiddlewareHandler {
  return async (context, next) => {
    const { req: request } = context;
    if (!isAllowedHost(request.header('host') ?? '', access))
      return context.json({ error: 'this server does not go by that host name; see --allow-host' }, 403);
    if (isFromAnotherSite(request)) return context.json({ error: 'other sites cannot use this server' }, 403);
    if (!(await hasToken(context, access))) {
      const error = 'open the address that the server printed, or give its token as "Authorization: Bearer TOKEN"';
      return context.json({ error }, 401, { 'WWW-Authenticate': 'Basic realm="obs", charset="UTF-8"' });
    }
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return context.json({ error: 'this API only reads' }, 405, { Allow: 'GET, HEAD' });
    if (request.query('token') !== undefined)
      setCookie(context, cookieName(request), access.pass, { httpOnly: true, sameSite: 'Strict' });
    return next();
  };
}
