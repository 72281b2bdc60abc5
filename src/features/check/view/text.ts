import { plural } from '../../../base/excerpt.ts';
import { type CwdAndHome, fileAndLine } from '../../../render/figures.ts';
import { type EvidenceLocation, formatActualAndLimit, limitDirectionText, type Verdict } from '../compute/verdict.ts';
import type { CheckReport } from '../index.ts';

const MAX_LOCATIONS_SHOWN = 5;

export function statusLabel({ status, level }: Verdict): 'PASS' | 'FAIL' | 'WARN' | 'NO DATA' {
  if (status === 'failed') return level === 'error' ? 'FAIL' : 'WARN';
  return status === 'passed' ? 'PASS' : 'NO DATA';
}

export function verdictTitle({ name, rule }: Verdict): string {
  return name === rule ? rule : `${name}: ${rule}`;
}

export function actualAndLimitLabels(verdict: Verdict): [actual: string, limit: string] {
  const [actual, limit] = formatActualAndLimit(verdict);
  const noun =
    verdict.source === 'assertion' && verdict.actual !== null
      ? ` failing session${verdict.actual === 1 ? '' : 's'}`
      : '';
  return [
    verdict.actual === null ? 'unknown' : actual + noun,
    verdict.limit === null ? 'unknown' : `${limitDirectionText(verdict.bound)} ${limit}`,
  ];
}

export function explainVerdict(verdict: Verdict): string {
  const [actual, limit] = actualAndLimitLabels(verdict);
  return `Actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level}); ${verdict.evidence}`;
}

export function pickLocationsToShow({ places }: Verdict): { shown: EvidenceLocation[]; more: string[] } {
  const more = places.length > MAX_LOCATIONS_SHOWN ? [`and ${places.length - MAX_LOCATIONS_SHOWN} more`] : [];
  return { shown: places.slice(0, MAX_LOCATIONS_SHOWN), more };
}

export function formatLocationLines(verdict: Verdict, folders: CwdAndHome): string[] {
  const { shown, more } = pickLocationsToShow(verdict);
  return [...shown.map(({ source, line, message }) => `${fileAndLine(source, line, folders)}: ${message}`), ...more];
}

/** Reasons why a check cannot pass, other than its verdicts. */
export function describeInputProblems({ total_tasks, window, errors }: CheckReport): string[] {
  return [
    ...(total_tasks === 0 ? [`no session from ${window.from} to ${window.until} to judge`] : []),
    ...errors.map(({ path, message }) => `could not read ${path}: ${message}`),
  ];
}

export function formatHeadlineAndCounts({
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
