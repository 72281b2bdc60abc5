import { readFileSync } from 'node:fs';

/** `path` is relative to the package root, which is two levels above this file in both `src/` and `dist/`. */
export function packageFileUrl(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}

export function readPackageFile(path: string): string {
  return readFileSync(packageFileUrl(path), 'utf8');
}

export function packageVersion(): string {
  return JSON.parse(readPackageFile('package.json')).version;
}

export interface PageAssets {
  script: string;
  style: string;
}

export function readPageAssets(): PageAssets {
  return { script: readPackageFile('dist/browser/main.js'), style: readPackageFile('dist/browser/style.css') };
}
