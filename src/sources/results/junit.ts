import { SaxesParser } from 'saxes';
import { UserError } from '../../base/errors.ts';

export interface ReportCounts {
  passed: number;
  failed: number;
}

/** Runners copy test output into the XML, including control codes. */
const HARMLESS_ERROR = /disallowed character|malformed character entity/;
/** CTest lists a test that did not compile as skipped. */
const NOT_BUILT = /^Unable to find executable/;
const NOT_RUN = /^(?:notrun|disabled|skipped)$/;

/** Counts the test cases, because the totals that runners write also include the failed attempts of flaky tests. */
export function junitCounts(xml: string): ReportCounts {
  const counts = { passed: 0, failed: 0 };
  let status: 'passed' | 'failed' | 'skipped' | null = null;
  let root: string | null = null;
  let declaredFailures = 0;
  let hasRetries = false;
  const parser = new SaxesParser();
  parser.on('error', (error) => {
    if (!HARMLESS_ERROR.test(error.message)) throw new UserError(`damaged XML: ${error.message}`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    root ??= name;
    if (name === 'testcase') status = NOT_RUN.test(attributes.status ?? '') ? 'skipped' : 'passed';
    else if (name === 'failure' || name === 'error') {
      if (status === null) counts.failed++;
      else status = 'failed';
    } else if (name === 'skipped' && NOT_BUILT.test(attributes.message ?? '')) status = 'failed';
    else if (name === 'skipped' && status === 'passed') status = 'skipped';
    else if (name.startsWith('flaky')) hasRetries = true;
    else if (name.startsWith('testsuite'))
      declaredFailures = Math.max(
        declaredFailures,
        (Number(attributes.failures) || 0) + (Number(attributes.errors) || 0),
      );
  });
  parser.on('closetag', ({ name }) => {
    if (name !== 'testcase') return;
    if (status === 'passed' || status === 'failed') counts[status]++;
    status = null;
  });
  parser.write(xml).close();
  if (!/^testsuites?$/.test(root ?? '')) throw new UserError(`XML that opens with <${root}>, which is not JUnit's`);
  // A suite that failed to load may appear only in the totals.
  return counts.failed === 0 && !hasRetries ? { ...counts, failed: declaredFailures } : counts;
}
