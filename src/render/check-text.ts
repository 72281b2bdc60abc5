import { plural } from '../base/excerpt.ts';
import { boundText, type Place, type Verdict, valuesText } from '../checks/verdict.ts';
import type { CheckReport } from '../pipeline/check.ts';
import { type Folders, fileAndLine } from './figures.ts';

const MOST_PLACES = 5;

export function markOf({ status, level }: Verdict): 'PASS' | 'FAIL' | 'WARN' | 'NO DATA' {
  if (status === 'failed') return level === 'error' ? 'FAIL' : 'WARN';
  return status === 'passed' ? 'PASS' : 'NO DATA';
}

export function titleOf({ name, rule }: Verdict): string {
  return name === rule ? rule : `${name}: ${rule}`;
}

export function figuresOf(verdict: Verdict): [actual: string, limit: string] {
  const [actual, limit] = valuesText(verdict);
  const noun =
    verdict.source === 'assertion' && verdict.actual !== null
      ? ` failing session${verdict.actual === 1 ? '' : 's'}`
      : '';
  return [
    verdict.actual === null ? 'unknown' : actual + noun,
    verdict.limit === null ? 'unknown' : `${boundText(verdict.bound)} ${limit}`,
  ];
}

export function explanationOf(verdict: Verdict): string {
  const [actual, limit] = figuresOf(verdict);
  return `Actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level}); ${verdict.evidence}`;
}

export function firstPlaces({ places }: Verdict): { shown: Place[]; more: string[] } {
  const more = places.length > MOST_PLACES ? [`and ${places.length - MOST_PLACES} more`] : [];
  return { shown: places.slice(0, MOST_PLACES), more };
}

export function placeLines(verdict: Verdict, folders: Folders): string[] {
  const { shown, more } = firstPlaces(verdict);
  return [...shown.map(({ source, line, message }) => `${fileAndLine(source, line, folders)}: ${message}`), ...more];
}

/** What keeps a run from passing, apart from its verdicts. */
export function obstaclesOf({ total_tasks, window, errors }: CheckReport): string[] {
  return [
    ...(total_tasks === 0 ? [`no session from ${window.from} to ${window.until} to judge`] : []),
    ...errors.map(({ path, message }) => `could not read ${path}: ${message}`),
  ];
}

export function conclusionOf({
  status,
  verdicts,
  total_tasks,
  errors,
}: CheckReport): [headline: string, counts: string] {
  const count = (mark: ReturnType<typeof markOf>): number =>
    verdicts.filter((verdict) => markOf(verdict) === mark).length;
  const counts = [
    count('FAIL') > 0 && `${count('FAIL')} failed`,
    count('WARN') > 0 && plural(count('WARN'), 'warning'),
    count('NO DATA') > 0 && `${count('NO DATA')} without data`,
    count('PASS') > 0 && `${count('PASS')} passed`,
    total_tasks === 0 && 'no session to judge',
    errors.length > 0 && `${plural(errors.length, 'file')} could not be read`,
  ];
  const headline = { passed: 'Check passed', failed: 'Check failed', no_data: 'Check not passed' }[status];
  return [headline, counts.filter(Boolean).join(', ')];
}
