import { distinctSessions, type HasSession } from './distinct-tasks.ts';

// Scoring versions give the same work different scores, so a test for a change must use sessions of a single version.

function versionOf({ session }: HasSession): number {
  return session.scorer.version;
}

export function filterByVersion<Item extends HasSession>(items: Item[], version: number | undefined): Item[] {
  const hasVersion = (item: Item): boolean => versionOf(item) === version;
  return items.every(hasVersion) ? items : items.filter(hasVersion);
}

export function newestVersion(items: HasSession[]): number | undefined {
  return items.length === 0 ? undefined : items.reduce((newest, item) => Math.max(newest, versionOf(item)), 0);
}

/**
 * The newest version that has `minSessions` on every side. Failing that, the version whose smallest side is largest.
 */
export function pickSharedVersion(sides: HasSession[][], minSessions: number): number | undefined {
  const versions = [...new Set(sides.flatMap((side) => [...new Set(side.map(versionOf))]))].sort((a, b) => b - a);
  if (versions.length <= 1) return versions[0];
  const sizeOf = (version: number): number =>
    Math.min(minSessions, ...sides.map((side) => distinctSessions(filterByVersion(side, version)).length));
  return versions.reduce((best, version) => (sizeOf(version) > sizeOf(best) ? version : best));
}
