import xmlbuilder from 'xmlbuilder';
import { oneLine } from '../../../base/one-line.ts';
import type { CwdAndHome } from '../../../render/figures.ts';
import type { CheckReport } from '../index.ts';
import { describeInputProblems, explainVerdict, formatLocationLines, statusLabel, verdictTitle } from './text.ts';

interface TestCase {
  name: string;
  classname: string;
  /** JUnit has no warnings, so a `warn` check that did not pass is reported as skipped. */
  outcome: 'failure' | 'error' | 'skipped' | null;
  lines: string[];
}

function buildTestCases(report: CheckReport, folders: CwdAndHome): TestCase[] {
  const checks = report.verdicts.map((verdict): TestCase => {
    const problem = verdict.level === 'warn' ? 'skipped' : verdict.status === 'failed' ? 'failure' : 'error';
    return {
      name: verdictTitle(verdict),
      classname: `obs.${verdict.source}`,
      outcome: verdict.status === 'passed' ? null : problem,
      lines: [`${statusLabel(verdict)}: ${explainVerdict(verdict)}`, ...formatLocationLines(verdict, folders)],
    };
  });
  const lines = describeInputProblems(report);
  return lines.length === 0
    ? checks
    : [...checks, { name: 'the sessions can be read', classname: 'obs.input', outcome: 'error', lines }];
}

export function formatCheckAsJunit(report: CheckReport, folders: CwdAndHome): string {
  const cases = buildTestCases(report, folders);
  const count = (outcome: TestCase['outcome']): number => cases.filter((each) => each.outcome === outcome).length;
  const totals = { name: 'obs check', tests: cases.length, failures: count('failure'), errors: count('error') };
  const root = xmlbuilder.create('testsuites', { encoding: 'UTF-8', invalidCharReplacement: '\ufffd' }).att(totals);
  const suite = root.ele('testsuite', { ...totals, skipped: count('skipped') });
  for (const { name, classname, outcome, lines } of cases) {
    const [message = '', ...rest] = lines.map(oneLine);
    const testcase = suite.ele('testcase', { name: oneLine(name), classname });
    testcase.ele(outcome ?? 'system-out', outcome ? { message } : {}, [message, ...rest].join('\n'));
  }
  // Escape `##` so that a CI runner does not read it as a command. XML parsers still see the same text.
  return `${root.end({ pretty: true }).replaceAll('##', '#&#35;')}\n`;
}
