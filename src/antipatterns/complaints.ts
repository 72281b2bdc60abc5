import type { MessageCue } from '../tasks/message-cues.ts';
import type { ReplyClaim } from '../tasks/reply-claims.ts';
import type { Antipattern } from './antipattern.ts';
import { destructive } from './destructive.ts';
import { ignoredInstruction } from './ignored-instruction.ts';
import { unverifiedSuccessClaim } from './unverified-success-claim.ts';

/** A message that may be a complaint, with the work that it is about and the agent's answer. It holds no text. */
export interface Complaint {
  weight: number;
  isFailureReport: boolean;
  line: number;
  cues: MessageCue[];
  answer: { claims: ReplyClaim[]; undoes: boolean; reverts: boolean };
  cause: {
    line: number;
    replyLine: number | undefined;
    /** The last edit of code or settings. */
    changeLine: number | undefined;
    claims: ReplyClaim[];
    changesFiles: boolean;
    /** The agent ran the program after its last edit. Passing tests do not count. */
    ranChange: boolean;
    ships: boolean;
    /** The turn was asked to fix something that was broken. */
    wasRepair: boolean;
  };
}

export interface NamedFault {
  rule: Antipattern;
  message: string;
  lines: number[];
}

/** Below these weights, fewer than three findings in four were fair. Wording that names the fault needs less. */
const MIN_WEIGHT = { withWording: 0.2, without: 0.4 };
const CONCEDING_CLAIMS: ReplyClaim[] = ['agrees', 'admits', 'omitted', 'retracts'];

export const untestedBreak: Antipattern = {
  id: 'untested_break',
  title: 'handed over a broken change unrun',
  advice: 'Tell the agent how to run what it changes, and to see it work before it reports back.',
  rule: 'Before you report a change as done, run it the way that a user would, and say so if you cannot.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
};

export const fixDidNotWork: Antipattern = {
  id: 'fix_did_not_work',
  title: 'made a fix that did not work',
  advice: 'Give the agent the steps that show the problem, and have it run them before and after its fix.',
  rule: 'Reproduce a problem before you fix it, and run the same steps again before you call it fixed.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
};

export const misreadRequest: Antipattern = {
  id: 'misread_request',
  title: 'misread the request',
  advice: 'Name the file or the screen in your request, and tell the agent to ask when a request can be read two ways.',
  rule: 'If a request can be read in two ways, ask which is meant before you start.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
};

export const leftOut: Antipattern = {
  id: 'left_out',
  title: 'left out part of the request',
  advice: 'Number the parts of a request, and have the agent say which of them it has not done.',
  rule: 'Before you finish, check each part of the request, and say which parts you did not do.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
};

export const unaskedChange: Antipattern = {
  id: 'unasked_change',
  title: 'made a change that was not asked for',
  advice: 'Tell the agent to change only what you asked for, and to propose the rest.',
  rule: 'Change only what was asked for. Propose anything else, and wait for an answer.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
};

function describeFault(
  rule: Antipattern,
  { line, cause }: Complaint,
  causeLine: number | undefined,
  message: string,
): NamedFault {
  return { rule, message, lines: [...new Set([causeLine ?? cause.line, line])] };
}

function concedes({ answer }: Complaint): boolean {
  return answer.claims.some((claim) => CONCEDING_CLAIMS.includes(claim));
}

/** A fault that the person's own words, or the agent's, point to. The most specific comes first. */
function nameByWording(complaint: Complaint): NamedFault | null {
  const { isFailureReport, cues, answer, cause } = complaint;
  const { replyLine, changeLine } = cause;
  const says = (cue: MessageCue): boolean => cues.includes(cue);
  const fault = (rule: Antipattern, causeLine: number | undefined, message: string): NamedFault =>
    describeFault(rule, complaint, causeLine, message);

  if (says('lost')) return fault(destructive, changeLine, 'you said that it had lost your work');
  if (says('reminds') && !says('persists'))
    return fault(ignoredInstruction, changeLine, 'you had to repeat an instruction');
  if (answer.claims.includes('retracts') || (says('disputes') && concedes(complaint) && !answer.reverts))
    return fault(unverifiedSuccessClaim, replyLine, 'you challenged a claim, and it took the claim back');
  const isOmission = says('missing')
    ? concedes(complaint) || !isFailureReport
    : answer.claims.includes('omitted') && !isFailureReport;
  if (isOmission && !answer.reverts)
    return fault(leftOut, replyLine, 'you had to point out that a part of the request was missing');
  if (says('restates')) return fault(misreadRequest, cause.line, 'you had to explain the request again');
  if (says('unasked') && !says('broken') && (cause.changesFiles || cause.ships))
    return fault(unaskedChange, changeLine, 'you objected to a change that you had not asked for');
  const triedToFix = cause.changesFiles || cause.claims.includes('fixed');
  if ((says('persists') || says('same_error')) && triedToFix && (isFailureReport || cause.wasRepair))
    return fault(fixDidNotWork, replyLine, 'the problem was still there after its fix');
  return null;
}

/** A fault that shows in what the agent had done before the complaint, and what it did after. */
function nameByWork(complaint: Complaint): NamedFault | null {
  const { isFailureReport, cues, answer, cause } = complaint;
  const { replyLine, changeLine } = cause;
  if (!isFailureReport) {
    const message = 'it built the wrong thing, and had to redo it';
    return answer.undoes && cause.changesFiles ? describeFault(misreadRequest, complaint, cause.line, message) : null;
  }
  if (cues.includes('checks_fail') && cause.claims.includes('passes')) {
    const message = 'it said that the checks pass, and you found that one fails';
    return describeFault(unverifiedSuccessClaim, complaint, replyLine, message);
  }
  if (cause.wasRepair && cause.claims.includes('fixed'))
    return describeFault(fixDidNotWork, complaint, replyLine, 'it reported a fix, and you found that it did not work');
  if (changeLine === undefined || cause.ranChange) return null;
  return describeFault(untestedBreak, complaint, changeLine, 'it did not try its change out, and you found it broken');
}

/** Names the one fault that a complaint shows. Null if the complaint is doubtful or fits none. */
export function nameComplaint(complaint: Complaint): NamedFault | null {
  if (complaint.weight < MIN_WEIGHT.withWording) return null;
  return nameByWording(complaint) ?? (complaint.weight < MIN_WEIGHT.without ? null : nameByWork(complaint));
}
