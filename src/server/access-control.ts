import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Context, HonoRequest, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { auth } from 'hono/utils/basic-auth';
import { timingSafeEqual } from 'hono/utils/buffer';

export interface AccessConfig {
  /** The address or host name that the server listens on. */
  host: string;
  /** Other names to accept in the Host header. */
  allowHost: string[];
  token: string;
  /** A temporary token for cookies and the printed URL. It is valid until the process exits. */
  temporaryToken: string;
}

export const LABEL_PATH = '/page/label';

const LOOPBACK_ADDRESSES = new BlockList();
LOOPBACK_ADDRESSES.addSubnet('127.0.0.0', 8);
LOOPBACK_ADDRESSES.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  return host === 'localhost' || (isIP(host) > 0 && LOOPBACK_ADDRESSES.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'));
}

/**
 * Prevents DNS rebinding, where a site points its own host name at this machine so that its pages can read responses.
 */
function isAllowedHost(header: string, { host, allowHost }: AccessConfig): boolean {
  const [, inBrackets, bare] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header.toLowerCase()) ?? [];
  const name = inBrackets ?? bare;
  if (!name) return false;
  if (isLoopback(name) || allowHost.some((each) => each.toLowerCase() === name)) return true;
  return !isLoopback(host) && (isIP(name) > 0 || [host, hostname()].some((each) => each.toLowerCase() === name));
}

/** Cookies are shared across ports, so the name includes the port to keep two servers apart. */
function cookieName(request: HonoRequest): string {
  return `obs-${new URL(request.url).port}`;
}

/** Accepts the token as a bearer token, a basic auth password, a query parameter or a cookie. */
async function hasValidToken(context: Context, { token, temporaryToken }: AccessConfig): Promise<boolean> {
  const { req: request } = context;
  const [, bearer] = /^Bearer +(.+)$/i.exec(request.header('authorization') ?? '') ?? [];
  const given = [bearer, auth(request.raw)?.password, request.query('token'), getCookie(context, cookieName(request))];
  const matches = await Promise.all(
    given.flatMap((each) => (each ? [timingSafeEqual(token, each), timingSafeEqual(temporaryToken, each)] : [])),
  );
  return matches.includes(true);
}

/** Other sites may link to the page, but may not fetch or embed anything from this server. */
function isFromAnotherSite(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site') ?? 'none';
  return !['none', 'same-origin'].includes(site) && request.header('sec-fetch-dest') !== 'document';
}

/**
 * A browser sends the cookie or password with another site's request too. It sends no `Sec-Fetch-Site` to a plain HTTP
 * address beyond loopback, but always an `Origin`. It also sends another site's JSON only after a CORS
 * preflight, which this server never allows.
 */
function isWriteFromOwnPage(request: HonoRequest): boolean {
  const [site, origin] = [request.header('sec-fetch-site'), request.header('origin')];
  const isOwnOrigin = origin === undefined || origin.replace(/^https?:\/\//, '') === request.header('host');
  return (
    (site ? site === 'same-origin' : isOwnOrigin) &&
    /^application\/json(?:;|$)/i.test(request.header('content-type') ?? '')
  );
}

export function accessControlMiddleware(access: AccessConfig): MiddlewareHandler {
  return async (context, next) => {
    const { req: request } = context;
    if (!isAllowedHost(request.header('host') ?? '', access))
      return context.json({ error: 'this server does not accept that host name; see --allow-host' }, 403);
    if (isFromAnotherSite(request)) return context.json({ error: 'other sites cannot use this server' }, 403);
    if (!(await hasValidToken(context, access))) {
      const error = 'open the address that the server printed, or give its token as "Authorization: Bearer TOKEN"';
      return context.json({ error }, 401, { 'WWW-Authenticate': 'Basic realm="obs", charset="UTF-8"' });
    }
    if (request.method === 'POST' && request.path === LABEL_PATH)
      return isWriteFromOwnPage(request)
        ? next()
        : context.json({ error: "only this server's own page can label a message" }, 403);
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return context.json({ error: 'this API only reads' }, 405, { Allow: 'GET, HEAD' });
    if (request.query('token') !== undefined)
      setCookie(context, cookieName(request), access.temporaryToken, { httpOnly: true, sameSite: 'Strict' });
    return next();
  };
}
