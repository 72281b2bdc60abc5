import { digest } from '../base/digest.ts';
import { isExplicitPath } from './folder-spelling.ts';

/**
 * A git remote in the form that all clones share: `example.com:town/api`, or `town/api` if the host is unknown. In
 * metrics without text, the host and the path are hashes that start with `#`.
 */
export type Remote = string;

interface RemoteParts {
  host: string | null;
  path: string;
}

const MAX_URL_LENGTH = 2000;

/** People with two accounts give the host another name in their SSH settings, such as `github.com-work`. */
const SSH_HOST_ALIAS_REGEX = /^(?:github|gitlab|bitbucket)(?:(?:\.com|\.org)?[-_][\w-]+)?$/;

function splitUrl(url: string): RemoteParts {
  if (isExplicitPath(url) || /^file:/i.test(url))
    return { host: null, path: url.replace(/^(?:file:)?(?:[a-z]:)?/i, '') };
  const [scheme = ''] = /^[a-z][a-z\d+.-]*:\/\//i.exec(url) ?? [];
  const hasUser = url.includes('@') && url.includes(':');
  // A password can hold any character, so everything up to the last @ is dropped.
  const rest = url.slice(hasUser ? url.lastIndexOf('@') + 1 : scheme.length);
  if (!scheme && !url.includes(':')) return { host: null, path: rest };
  const address = scheme ? /^(\[[^\]]*\]|[^/:]*)(?::\d*)?(.*)/s : /^(\[[^\]]*\]|[^/:]*)(?::\d+(?=:))?(.*)/s;
  const [, host = '', path = ''] = address.exec(rest.split(/[?#]/, 1)[0] ?? '') ?? [];
  return { host: host.toLowerCase(), path };
}

/** The folders and the name in a remote's URL, in their own case and without `.git`. */
function pathSegments(path: string): string[] {
  const segments = path.split(/[\\/:]/).filter((each) => each !== '' && each !== '.git');
  return segments.map((each, at) => (at === segments.length - 1 ? each.replace(/\.git$/i, '') : each));
}

/** The repository's name in a URL, a path or `owner/name`. */
export function repositoryNameIn(url: string): string | undefined {
  return pathSegments(splitUrl(url.trim()).path).at(-1);
}

/** Drops the scheme, credentials, port and query. Null for a bare name or a relative path, which identify nothing. */
export function parseRemote(url: string): Remote | null {
  if (url.length > MAX_URL_LENGTH) return null;
  const { host, path } = splitUrl(url.trim());
  // Azure DevOps and Bitbucket Server add these folders to only one of a repository's SSH and HTTPS addresses.
  const segments = pathSegments(path.toLowerCase()).filter(
    (each, at, all) => each !== '_git' && !(at === 0 && all.length > 2 && (each === 'v3' || each === 'scm')),
  );
  if (segments.length < (host ? 1 : 2) || /^\.\.?$/.test(segments[0] ?? '')) return null;
  const knownHost = host && !SSH_HOST_ALIAS_REGEX.test(host) ? host.replace(/^(?:www|ssh|altssh)\./, '') : null;
  return joinRemote({ host: knownHost, path: segments.join('/') });
}

export function splitRemote(remote: Remote): RemoteParts {
  const at = remote.lastIndexOf(':');
  return { host: at < 0 ? null : remote.slice(0, at), path: remote.slice(at + 1) };
}

function joinRemote({ host, path }: RemoteParts): Remote {
  return host === null ? path : `${host}:${path}`;
}

export function isHashedRemote(remote: Remote): boolean {
  return remote.startsWith('#');
}

/** Hides the host and the owner. The result still tells repositories apart, and can be compared with any remote. */
export function hashRemote(remote: Remote): Remote {
  if (isHashedRemote(remote)) return remote;
  const { host, path } = splitRemote(remote);
  const hash = (part: string): string => `#${digest(part).slice(0, 8)}`;
  return joinRemote({ host: host && hash(host), path: hash(path) });
}

/** A remote without a host is the same as one with that path on any host. */
export function isSameRemote(a: Remote | null, b: Remote | null): boolean {
  if (a === null || b === null) return false;
  const hasHash = isHashedRemote(a) || isHashedRemote(b);
  const [first, second] = [splitRemote(hasHash ? hashRemote(a) : a), splitRemote(hasHash ? hashRemote(b) : b)];
  return first.path === second.path && (first.host === null || second.host === null || first.host === second.host);
}

/** The names that a remote can go by, shortest first: `town/api`, then `example.com/town/api`. */
export function namesOfRemote(remote: Remote): string[] {
  const { host, path } = splitRemote(remote);
  const segments = [...(host === null ? [] : [host]), ...path.split('/')];
  return segments.slice(1).map((_, at) => segments.slice(-at - 2).join('/'));
}

/** Whether the text is one of the remote's names, or its URL. */
export function isNameOfRemote(text: string, remote: Remote): boolean {
  if (!text.includes('/') || text.endsWith('/') || isExplicitPath(text)) return false;
  return namesOfRemote(remote).includes(text.toLowerCase()) || isSameRemote(remote, parseRemote(text));
}
