import { plural } from '../../../base/excerpt.ts';
import { type Folders, fileAndLine } from '../../../render/figures.ts';
import { boundText, type EvidenceLocation, type Verdict, valuesText } from '../compute/verdict.ts';
import type { CheckReport } from '../index.ts';

const MAX_LOCATIONS = 5;

export function statusLabel({ status, level }: Verdict): 'PASS' | 'FAIL' | 'WARN' | 'NO DATA' {
  if (status === 'failed') return level === 'error' ? 'FAIL' : 'WARN';
  return status === 'passed' ? 'PASS' : 'NO DATA';
}

export function verdictTitle({ name, rule }: Verdict): string {
  return name === rule ? rule : `${name}: ${rule}`;
}

export function actualAndLimit(verdict: Verdict): [actual: string, limit: string] {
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

export function explainVerdict(verdict: Verdict): string {
  const [actual, limit] = actualAndLimit(verdict);
  return `Actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level}); ${verdict.evidence}`;
}

export function firstLocations({ places }: Verdict): { shown: EvidenceLocation[]; more: string[] } {
  const more = places.length > MAX_LOCATIONS ? [`and ${places.length - MAX_LOCATIONS} more`] : [];
  return { shown: places.slice(0, MAX_LOCATIONS), more };
}

export function locationLines(verdict: Verdict, folders: Folders): string[] {
  const { shown, more } = firstLocations(verdict);
  return [...shown.map(({ source, line, message }) => `${fileAndLine(source, line, folders)}: ${message}`), ...more];
}

/** Reasons why a check cannot pass, other than its verdicts. */
export function inputProblems({ total_tasks, window, errors }: CheckReport): string[] {
  return [
    ...(total_tasks === 0 ? [`no session from ${window.from} to ${window.until} to judge`] : []),
    ...errors.map(({ path, message }) => `could not read ${path}: ${message}`),
  ];
}

export function checkSummary({
  status,
  verdicts,
  total_tasks,
  errors,
}: CheckReport): [headline: string, counts: string] {
  const count = (label: ReturnType<typeof statusLabel>): number =>
    verdicts.filter((verdict) => statusLabel(verdict) === label).length;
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
