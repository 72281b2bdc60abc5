import { readFileSync } from 'node:fs';

/** From the package's root, which is as far from `dist/pipeline/` and `dist/bundle/` as from here. */
export function shippedUrl(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}

export function shippedText(path: string): string {
  return readFileSync(shippedUrl(path), 'utf8');
}

export function packageVersion(): string {
  return JSON.parse(shippedText('package.json')).version;
}

export interface PageAssets {
  script: string;
  style: string;
}

export function pageAssets(): PageAssets {
  return { script: shippedText('dist/browser/main.js'), style: shippedText('dist/browser/style.css') };
}
