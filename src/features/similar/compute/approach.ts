import { firstChars } from '../../../base/excerpt.ts';
import type { StepMetrics } from '../../../metrics/schema.ts';
import { parseShell } from '../../../session/shell.ts';
import { isReadOnly } from '../../../tasks/repeats.ts';

/** A step's purpose, independent of the agent: one agent reads a file with a tool, another with `sed`. */
export type StepPurpose = 'look' | 'edit' | 'check' | 'run' | 'delegate';

/** Consecutive steps with the same move and the same result. */
export interface StepGroup {
  move: StepPurpose;
  failed: boolean;
  /** The number of the first step, counting all the task's steps from 1. */
  step: number;
  steps: number;
  line: number;
  tool: string;
  description: string;
  /** Set only if the move is `run`. */
  program: string | null;
}

export interface Divergence {
  /** How many stages the two tasks share before they diverge. */
  shared_stages: number;
  /** Null if that task had already ended. */
  poor: StepGroup | null;
  good: StepGroup | null;
  advice: string;
}

const MAX_QUOTE_LENGTH = 80;
const PURPOSE_BY_TOOL_KIND = { read: 'look', search: 'look', edit: 'edit', agent: 'delegate' } as const;

function classifyStep({ kind, check, description }: StepMetrics): Pick<StepGroup, 'move' | 'program'> | null {
  if (check) return { move: 'check', program: null };
  if (kind === 'other') return null;
  if (kind !== 'shell') return { move: PURPOSE_BY_TOOL_KIND[kind], program: null };
  const acting = parseShell(description).find((invocation) => !invocation.unparsed && !isReadOnly(invocation));
  return acting ? { move: 'run', program: acting.program } : { move: 'look', program: null };
}

/** Groups the main thread's steps into stages. Skips to-do lists and similar tools. */
export function groupStepsByPurpose(trace: StepMetrics[]): StepGroup[] {
  const stages: StepGroup[] = [];
  for (const [at, step] of trace.entries()) {
    const action = step.sub_agent ? null : classifyStep(step);
    if (!action) continue;
    const { line, tool, description, status, check } = step;
    // A read or search that finds nothing is normal, and does not count as a failure.
    const failed = action.move !== 'look' && (status === 'failed' || status === 'rejected' || check === 'failed');
    const stage = { ...action, failed, step: at + 1, steps: 1, line, tool, description };
    const last = stages.at(-1);
    if (last && isSameKindOfGroup(last, stage)) last.steps++;
    else stages.push(stage);
  }
  return stages;
}

function isSameKindOfGroup(a: StepGroup, b: StepGroup): boolean {
  return a.move === b.move && a.failed === b.failed && a.program === b.program;
}

function instructionFor({ move, description, failed }: StepGroup): string {
  const what = description === '' ? '' : ` (${firstChars(description, MAX_QUOTE_LENGTH)})`;
  const instructions: Record<StepPurpose, string> = {
    look: `read the code concerned${what}`,
    edit: `make the change${what}`,
    check: failed ? `run a check to see the failure${what}` : `run the checks${what}`,
    run: `run the command that the good task ran${what}`,
    delegate: `hand the work to a sub-agent${what}`,
  };
  return instructions[move];
}

const PURPOSE_PHRASES: Record<StepPurpose, string> = {
  look: 'reading on',
  edit: 'editing',
  check: 'running a check',
  run: 'running a command',
  delegate: 'starting a sub-agent',
};

function divergenceAdvice(poor: StepGroup | null, good: StepGroup | null): string {
  if (!good) return 'The good task was done at this point. Have the agent stop here and report.';
  if (!poor) return `Have the agent ${instructionFor(good)} before it stops.`;
  if (poor.move === good.move && poor.failed && !good.failed)
    return `This step failed where the good task's went through. Have the agent ${instructionFor(good)} as that one did.`;
  return poor.move === good.move
    ? `Have the agent ${instructionFor(good)}.`
    : `Have the agent ${instructionFor(good)} before ${PURPOSE_PHRASES[poor.move]}.`;
}

/**
 * Drops `look` stages unless they come first. Whether the agent read before acting matters, but later reads are mostly
 * chance.
 */
function dropLaterReads(stages: StepGroup[]): StepGroup[] {
  const acting = stages.filter(({ move }, at) => move !== 'look' || at === 0);
  return acting.filter((stage, at) => at === 0 || !isSameKindOfGroup(stage, acting[at - 1] as StepGroup));
}

/** The first stage at which two tasks differ. Null if they do not differ. */
export function findDivergence(poorStages: StepGroup[], goodStages: StepGroup[]): Divergence | null {
  const [poor, good] = [dropLaterReads(poorStages), dropLaterReads(goodStages)];
  const differs = poor.findIndex((stage, at) => !good[at] || !isSameKindOfGroup(stage, good[at]));
  const at = differs < 0 ? poor.length : differs;
  const [poorStage = null, goodStage = null] = [poor[at], good[at]];
  return poorStage || goodStage
    ? { shared_stages: at, poor: poorStage, good: goodStage, advice: divergenceAdvice(poorStage, goodStage) }
    : null;
}
