import { distinctSessions } from '../../analysis/distinct-tasks.ts';
import { assertionId, describeAssertion, type Judgement } from '../../assertions/assertion.ts';
import { once } from '../../base/once.ts';
import type { FailureEntry } from '../../lessons/records.ts';
import type { SessionSummary } from '../../metrics/schema.ts';
import type { ReportSelection } from '../../query/report.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { buildAssertionEntries, saveAssertionEntries } from '../failures/index.ts';
import { buildAssertionVerdict, type CustomAssertion, runCustomAssertion } from './compute/assertion-verdict.ts';
import type { Verdict } from './compute/verdict.ts';

const NO_DATA_JUDGEMENT: Judgement = {
  status: 'no_data',
  reason: 'it was scored without this assertion, and its transcript is not here',
};

export async function judgeAssertions(
  selection: ReportSelection,
  workspace: Workspace,
  custom: CustomAssertion[],
): Promise<Verdict[]> {
  const { assertions } = workspace.settings;
  const ids = assertions.map(assertionId);
  const checks = [
    ...assertions.map((each) => ({
      name: each.name ?? describeAssertion(each),
      rule: describeAssertion(each),
      level: each.level,
    })),
    ...custom.map(({ name, level = 'error' }) => ({ name, rule: name, level })),
  ];
  const rows: [SessionSummary, Judgement[]][] = [];
  const entries: FailureEntry[] = [];
  for (const session of distinctSessions(selection.current)) {
    const summary = selection.withText(session);
    const results = session.assertions ?? [];
    // Save failures only for the assertions configured in the session's own project.
    if (workspace.storesMetrics && assertions.length > 0)
      entries.push(
        ...buildAssertionEntries(summary, results, workspace.engines.forSession(summary).settings.assertions),
      );
    const judgements = ids.map((id): Judgement => results.find((result) => result.id === id) ?? NO_DATA_JUDGEMENT);
    const fullMetrics = once(() => selection.loadMetrics(session));
    for (const assertion of custom) judgements.push(await runCustomAssertion(assertion, fullMetrics()));
    rows.push([session, judgements]);
  }
  saveAssertionEntries(entries, workspace);
  return checks.map((check, at) =>
    buildAssertionVerdict(
      check,
      rows.map(([session, judgements]) => [session, judgements[at] as Judgement]),
    ),
  );
}
