import type { InitialData } from '../render/page-data.ts';

async function fetchPartFromServer(name: string): Promise<unknown> {
  // The page's query string holds the date window. Use the origin because fetch rejects a URL with a user name.
  const response = await fetch(`${location.origin}${location.pathname}page/${name}&${location.search.slice(1)}`);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

async function readEmbeddedPart(name: string, { packs }: InitialData): Promise<unknown> {
  const at = packs.findIndex((names) => names.includes(name));
  if (at < 0) throw new Error('This report does not include that view.');
  if (document.readyState === 'loading') await new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  const text = document.getElementById(`pack-${at}`)?.textContent;
  if (!text) throw new Error('This file is truncated.');
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const parts = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
  return parts[packs[at]?.indexOf(name) ?? 0];
}

export function loadReportPart<Part>(name: string, initialData: InitialData): Promise<Part> {
  return (initialData.live ? fetchPartFromServer(name) : readEmbeddedPart(name, initialData)) as Promise<Part>;
}
