import { type Invocation, operandsOf } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';

const WHOLE_FILE_PRINTER_REGEX = /^(?:cat|nl|bat|type)$/;
const PARTIAL_FILE_PRINTER_REGEX = /^(?:sed|head|select-object)$/;

function invocationsExceptCd(step: TaskStep): Invocation[] {
  return step.invocations.filter(({ program }) => program !== 'cd');
}

/** True if the step read a file, with a read tool or with shell commands that only print. */
export function isFileReadStep(step: TaskStep): boolean {
  if (!tookEffect(step)) return false;
  const programs = invocationsExceptCd(step);
  const prints =
    programs.length > 0 &&
    programs.every(({ program }) => WHOLE_FILE_PRINTER_REGEX.test(program) || PARTIAL_FILE_PRINTER_REGEX.test(program));
  return step.toolKind === 'read' || (prints && step.changes.length === 0);
}

/**
 * The file that the step read from its first line, if it read exactly one. `sed -n '1,9999p'` counts as a full read.
 */
export function pathOfFullyReadFile(step: TaskStep): string | null {
  if (!isFileReadStep(step)) return null;
  if (step.toolKind === 'read') return step.ranged ? null : (step.paths[0] ?? null);
  const [only, ...others] = invocationsExceptCd(step);
  const operands = only && others.length === 0 ? operandsOf(only) : [];
  const isFromTop = only?.program === 'sed' && /^1,(?:\d+|\$)p$/.test(operands[0] ?? '');
  const files = isFromTop ? operands.slice(1) : WHOLE_FILE_PRINTER_REGEX.test(only?.program ?? '') ? operands : [];
  return files.length === 1 ? (files[0] ?? null) : null;
}
