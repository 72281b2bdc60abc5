import { readFileSync } from 'node:fs';

/** From the package's root, which is as far from `dist/pipeline/` and `dist/bundle/` as from here. */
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

export function pageAssets(): PageAssets {
  return { script: readPackageFile('dist/browser/main.js'), style: readPackageFile('dist/browser/style.css') };
}
