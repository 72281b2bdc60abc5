import { MAX_QUERY_LENGTH } from '../search/query.ts';
import { element, link } from './dom.ts';
import { createThemeButton } from './theme.ts';
import { currentUrlState, isListState, linkTo, linkToList, type UrlState } from './url-state.ts';

const TYPING_PAUSE_MS = 250;

export interface Header {
  node: HTMLElement;
  show(state: UrlState): void;
}

function createSearchForm(hasText: boolean): { form: HTMLElement; show(words: string): void } {
  const label = hasText ? 'Search the conversations' : 'Search for a session id';
  const input = element('input', {
    type: 'search',
    placeholder: label,
    'aria-label': label,
    maxlength: String(MAX_QUERY_LENGTH),
  });
  const form = element('form', { role: 'search' }, input);
  let timer: number | undefined;
  const search = (): void => {
    clearTimeout(timer);
    timer = undefined;
    const { q, sort, session } = currentUrlState();
    const next = linkToList({ q: input.value.trim(), sort });
    // A whole search is one step for Back, however many keys it took.
    if (q && !session) location.replace(next);
    else location.assign(next);
  };
  input.addEventListener('input', (event) => {
    clearTimeout(timer);
    if (!(event as InputEvent).isComposing) timer = window.setTimeout(search, TYPING_PAUSE_MS);
  });
  input.addEventListener('compositionend', search);
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    search();
  });
  const show = (words: string): void => {
    // Keys that were typed since the last search must stay.
    if (timer === undefined && input.value.trim() !== words) input.value = words;
  };
  return { form, show };
}

export function createHeader(hasText: boolean): Header {
  const [overview, sessions] = [link('', 'Overview'), link('', 'Sessions')];
  const search = createSearchForm(hasText);
  const nav = element('nav', { 'aria-label': 'Views' }, element('span', { class: 'brand' }, 'obs'), overview, sessions);
  return {
    node: element('header', { class: 'top' }, nav, search.form, createThemeButton()),
    show(state) {
      const isOverview = !isListState(state) && !state.session;
      overview.href = linkTo();
      sessions.href = linkToList();
      const [current, other] = isOverview ? [overview, sessions] : [sessions, overview];
      current.setAttribute('aria-current', state.session ? 'true' : 'page');
      other.removeAttribute('aria-current');
      search.show(state.q ?? '');
    },
  };
}
