import { SaxesParser } from 'saxes';
import { UserError } from '../../base/errors.ts';

export interface PassFailCounts {
  passed: number;
  failed: number;
}

/** Runners copy test output into the XML, including control codes. */
const HARMLESS_XML_ERROR_REGEX = /disallowed character|malformed character entity/;
/** CTest lists a test that did not compile as skipped. */
const NOT_BUILT_MESSAGE_REGEX = /^Unable to find executable/;
const NOT_RUN_STATUS_REGEX = /^(?:notrun|disabled|skipped)$/;

/** Counts the test cases, because the totals that runners write also include the failed attempts of flaky tests. */
export function parseJunitCounts(xml: string): PassFailCounts {
  const counts = { passed: 0, failed: 0 };
  let status: 'passed' | 'failed' | 'skipped' | null = null;
  let root: string | null = null;
  let declaredFailures = 0;
  let hasRetries = false;
  const parser = new SaxesParser();
  parser.on('error', (error) => {
    if (!HARMLESS_XML_ERROR_REGEX.test(error.message)) throw new UserError(`damaged XML: ${error.message}`);
  });
  parser.on('opentag', ({ name, attributes }) => {
    root ??= name;
    if (name === 'testcase') status = NOT_RUN_STATUS_REGEX.test(attributes.status ?? '') ? 'skipped' : 'passed';
    else if (name === 'failure' || name === 'error') {
      if (status === null) counts.failed++;
      else status = 'failed';
    } else if (name === 'skipped' && NOT_BUILT_MESSAGE_REGEX.test(attributes.message ?? '')) status = 'failed';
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
