import type { DataSource } from './data-source.ts';
import type { UrlState } from './url-state.ts';

async function request<Part>(
  name: string,
  parameters: Record<string, string> | UrlState,
  init?: RequestInit,
): Promise<Part> {
  // The token is sent too, in case the browser keeps no cookies.
  const token = new URLSearchParams(location.search).get('token');
  const query = new URLSearchParams({ ...parameters, ...(token && { token }) });
  // Use the origin, because fetch rejects a URL with a user name.
  const response = await fetch(`${location.origin}${location.pathname}page/${name}?${query}`, init).catch(() => {
    throw new Error('the server does not answer. Is obs serve still running?');
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export const SERVED_SOURCE: DataSource = {
  report: (state) => request('view', state),
  // Like the command, it covers all history.
  search: (q, { days: _days, until: _until, ...filters }) => request('search', { q, ...filters }),
  session: (id) => request('session', { id }),
  async label(label) {
    const init = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(label) };
    return (await request<{ also_changed: number }>('label', {}, init)).also_changed;
  },
};
