import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { countOf } from '../../../base/numbers.ts';
import { lastPathSegment } from '../../../base/path.ts';
import type { StepMetrics } from '../../../metrics/schema.ts';
import type { ShownStep } from '../../../render/conversation.ts';
import { type StyledText, withTone } from '../../../render/page.ts';
import { normaliseFolder } from '../../../session/project.ts';
import { CHECK_KINDS, type CheckKind, type NoResultReason } from '../../../tasks/task.ts';

const MAX_FILES_NAMED = 3;

const CHECK_TEXTS: Record<CheckKind, string> = { test: 'tests', build: 'build', lint: 'lint', run: 'a run' };

const NO_RESULT_TEXTS: Record<NoResultReason, string> = {
  hidden: 'result not known',
  unfinished: 'result not known: it did not finish',
  not_started: 'the check could not start',
  empty: 'ran no tests',
};

/** One passed check does not make a step green if another check in it has no result. */
function stepStatusText({ status, status_unrecorded, check, no_check_result, repeat }: StepMetrics): StyledText {
  if (status === 'failed') return withTone('bad', status);
  if (check === 'failed') return withTone('bad', 'check failed');
  if (status === 'rejected') return withTone('fair', 'you refused it');
  if (status === 'cancelled') return withTone('fair', status);
  if (no_check_result) return withTone('fair', NO_RESULT_TEXTS[no_check_result]);
  if (status === 'unknown' && !status_unrecorded) return withTone('fair', NO_RESULT_TEXTS.hidden);
  if (check === 'passed') return withTone('good', 'check passed');
  return repeat ? 'repeat' : status === 'ok' ? 'ok' : 'result not recorded';
}

/** True unless the step failed, was stopped, or ran a check whose result is not known. */
export function wentAsPlanned({ status, status_unrecorded, check, no_check_result }: StepMetrics): boolean {
  return (status === 'ok' || status_unrecorded === true) && check !== 'failed' && !no_check_result;
}

function relativeToProject(text: string, projectPath: string | null): string {
  if (!projectPath) return text;
  if (text.startsWith('cd ')) return text.replace(`cd ${projectPath} && `, '');
  const start = normaliseFolder(text.slice(0, projectPath.length + 1));
  return start === projectPath ? text.slice(projectPath.length + 1).replaceAll('\\', '/') || '.' : text;
}

export function toShownStep(step: StepMetrics, line: number, projectPath: string | null): ShownStep {
  const { seconds, tokens, log } = step;
  return {
    kind: 'step',
    line,
    // A tool that is named "Agent" would look like the agent's reply.
    tool: step.kind === 'agent' ? 'Sub-agent' : (step.tool.split('__').pop() as string),
    description: relativeToProject(step.description, projectPath),
    status: stepStatusText(step),
    seconds,
    tokens,
    error: step.error,
    place: step.sub_agent && (log ? `sub-agent, ${lastPathSegment(log)}:${step.line}` : 'sub-agent'),
  };
}

function filesText(steps: StepMetrics[], verb: string, noun: string): string {
  const paths = new Set(steps.map(({ description }) => description));
  // Without text, the files cannot be told apart.
  if (paths.has('')) return plural(steps.length, noun);
  const names = [...new Set(Array.from(paths, lastPathSegment))];
  const canBeNamed = paths.size <= MAX_FILES_NAMED && names.every((name) => /^\S{1,50}$/.test(name));
  return `${verb} ${canBeNamed ? names.join(', ') : plural(paths.size, 'file')}`;
}

/** One line for a run of routine steps. */
export function summariseSteps(steps: StepMetrics[]): string {
  const byKind = groupBy(steps, ({ kind }) => kind);
  const part = (kind: StepMetrics['kind'], describe: (own: StepMetrics[]) => string): string[] =>
    byKind.has(kind) ? [describe(byKind.get(kind) ?? [])] : [];
  const passed = CHECK_KINDS.filter((kind) => steps.some(({ check_kinds }) => check_kinds?.includes(kind)));
  const results = passed.length > 0 ? ` (passed: ${passed.map((kind) => CHECK_TEXTS[kind]).join(', ')})` : '';
  const delegated = countOf(steps, ({ sub_agent }) => sub_agent === true);
  const parts = [
    ...part('read', (own) => filesText(own, 'read', 'read')),
    ...part('search', ({ length }) => (length === 1 ? 'searched once' : `searched ${length} times`)),
    ...part('edit', (own) => filesText(own, 'edited', 'edit')),
    ...part('shell', ({ length }) => `ran ${plural(length, 'command')}${results}`),
    ...part('agent', ({ length }) => `started ${plural(length, 'sub-agent')}`),
    ...part('other', ({ length }) => plural(length, 'other tool call')),
  ];
  return `${plural(steps.length, 'step')}${delegated ? `, ${delegated} by sub-agents` : ''}: ${parts.join('; ')}`;
}
