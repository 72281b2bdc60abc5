import { type Invocation, operandsOf } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';

const PRINTS_WHOLE = /^(?:cat|nl|bat|get-content|gc|type)$/;
const PRINTS_PART = /^(?:sed|head|select-object)$/;

function invocationsExceptCd(step: TaskStep): Invocation[] {
  return step.invocations.filter(({ program }) => program !== 'cd');
}

/** Some agents have no read tool and print files with shell commands instead. */
export function isRead(step: TaskStep): boolean {
  if (!tookEffect(step)) return false;
  const programs = invocationsExceptCd(step);
  const prints =
    programs.length > 0 && programs.every(({ program }) => PRINTS_WHOLE.test(program) || PRINTS_PART.test(program));
  return step.toolKind === 'read' || (prints && step.changes.length === 0);
}

/**
 * The file that the step read from its first line, if it read exactly one. `sed -n '1,9999p'` counts as a full read.
 */
export function fullyReadFile(step: TaskStep): string | null {
  if (!isRead(step)) return null;
  if (step.toolKind === 'read') return step.ranged ? null : (step.paths[0] ?? null);
  const [only, ...others] = invocationsExceptCd(step);
  const operands = only && others.length === 0 ? operandsOf(only) : [];
  const isFromTop = only?.program === 'sed' && /^1,(?:\d+|\$)p$/.test(operands[0] ?? '');
  const files = isFromTop ? operands.slice(1) : PRINTS_WHOLE.test(only?.program ?? '') ? operands : [];
  return files.length === 1 ? (files[0] ?? null) : null;
}
