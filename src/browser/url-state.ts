import { FILTER_NAMES } from '../analysis/window.ts';

const REPORT_KEYS = ['days', 'until', ...FILTER_NAMES] as const;
const LIST_KEYS = ['view', 'q', 'show', 'from', 'to', 'sort', 'page'] as const;
const ALL_KEYS = [...REPORT_KEYS, ...LIST_KEYS, 'session', 'task', 'line', 'find', 'open'] as const;

type Key = (typeof ALL_KEYS)[number];

/** All that the page shows. It is kept in the address, so that reload, Back and a sent link work. */
export type UrlState = Partial<Record<Key, string>>;
export type UrlChanges = Partial<Record<Key, string | number>>;

function pickKeys(state: UrlChanges, keys: readonly Key[]): UrlState {
  return Object.fromEntries(keys.flatMap((key) => (state[key] ? [[key, String(state[key])]] : [])));
}

function parseState(text: string): UrlState {
  return pickKeys(Object.fromEntries(new URLSearchParams(text)), ALL_KEYS);
}

export function currentUrlState(): UrlState {
  return parseState(location.hash.slice(1));
}

/** The window and the filters. */
export function reportStateOf(state: UrlState): UrlState {
  return pickKeys(state, REPORT_KEYS);
}

export function isListState(state: UrlState): boolean {
  return LIST_KEYS.some((key) => state[key]);
}

/** The `?` stops an empty fragment scrolling to the top. */
function toLink(state: UrlChanges): string {
  return `#?${new URLSearchParams(pickKeys(state, ALL_KEYS))}`;
}

/** A link that keeps only the window and the filters. */
export function linkTo(changes: UrlChanges = {}): string {
  return toLink({ ...reportStateOf(currentUrlState()), ...changes });
}

export function linkToList(changes: UrlChanges = {}): string {
  return linkTo({ view: 'sessions', ...changes });
}

/** A link that also keeps the list's search, order and page, so that a session can lead back to it. */
export function linkWithList(changes: UrlChanges = {}): string {
  return linkTo({ ...pickKeys(currentUrlState(), LIST_KEYS), ...changes });
}

/** Changes the address, without a new step for Back. */
export function replaceUrlState(changes: UrlChanges): void {
  history.replaceState(history.state, '', toLink({ ...currentUrlState(), ...changes }));
}

/** The keys may also stand before the `#`. They are moved behind it, where a link can change or clear them. */
export function moveQueryToFragment(): void {
  const [given, url] = [parseState(location.search), new URL(location.href)];
  if (Object.keys(given).length === 0) return;
  for (const key of ALL_KEYS) url.searchParams.delete(key);
  history.replaceState(history.state, '', `${url.pathname}${url.search}${toLink({ ...given, ...currentUrlState() })}`);
}
