import type { Invocation } from '../session/invocation.ts';
import { type Step, tookEffect } from '../session/session.ts';
import { isScratchPath } from '../tasks/changes.ts';
import { subcommandAndArgs } from '../tasks/git-actions.ts';
import type { LoggedCommit } from './evidence.ts';
import { hashSubject } from './hashes.ts';

const COMMITTING_VERB_REGEX = /^(?:commit|revert|cherry-pick)$/;
/** `[main (root-commit) 1a2b3c4] Subject`. Git translates the words, and names no branch for a detached HEAD. */
const SUMMARY_LINE_REGEX = /^\[(\S{1,250})( [^\]\n]{0,60})? ([0-9a-f]{7,64})\] (.*)$/gm;
const STAT_LINE_REGEX = /^ (\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?/m;
const ONELINE_LOG_REGEX = /^([0-9a-f]{7,64}) (?:\([^)\n]{0,500}\) )?(.+)$/gm;
const HERE_DOCUMENT_START_REGEX = /^\$\(\s*cat\s*<<[^\n]*\n/;
const NOTHING_COMMITTED_REGEX = /^(?:nothing (?:added )?to commit|no changes added to commit)/m;

export interface CommitInStep extends LoggedCommit {
  branch: string | null;
}

function findMessage(invocation: Invocation): string {
  const args = subcommandAndArgs(invocation);
  for (const [at, arg] of args.entries()) {
    if (/^(?:-[a-z]*m|--message)$/.test(arg)) return (args[at + 1] ?? '').replace(HERE_DOCUMENT_START_REGEX, '');
    const joined = /^(?:-[aqnsv]*m|--message=)(.+)/s.exec(arg)?.[1];
    if (joined) return joined.replace(HERE_DOCUMENT_START_REGEX, '');
  }
  return invocation.input;
}

function findSubject(invocation: Invocation): string | undefined {
  const [subject] = findMessage(invocation).trim().split('\n', 1);
  return subject ? hashSubject(subject) : undefined;
}

function makesCommit(invocation: Invocation): boolean {
  if (invocation.program !== 'git') return false;
  const [verb = '', ...args] = subcommandAndArgs(invocation);
  return COMMITTING_VERB_REGEX.test(verb) && !args.some((arg) => /^--(?:dry-run|help|abort|no-commit)$/.test(arg));
}

function parsePrintedCommits(output: string): Omit<CommitInStep, 'line'>[] {
  const summaries = [...output.matchAll(SUMMARY_LINE_REGEX)];
  return summaries.map(({ 1: branch = '', 2: words = '', 3: hash, 4: subject = '', index }, at) => {
    const stat = STAT_LINE_REGEX.exec(output.slice(index, summaries[at + 1]?.index));
    return {
      hash,
      subject: hashSubject(subject),
      ...(stat && { stat: [Number(stat[1]), Number(stat[2] ?? 0), Number(stat[3] ?? 0)] }),
      branch: `${branch}${words}`.split(' ').includes('HEAD') ? null : branch,
    };
  });
}

/** The commits that a step made. A hash that it only printed, as `git log` does, is no evidence. */
export function findCommitsIn(step: Step, workingFolder: string | null): CommitInStep[] {
  const calls = step.invocations.filter(makesCommit);
  if (calls.length === 0) return [];
  const place = {
    line: step.line,
    ...(step.log !== null && { log: step.log }),
    ...(step.time !== null && { from: Math.floor(step.time / 1000) }),
    ...(step.endTime !== null && step.background === null && { until: Math.ceil(step.endTime / 1000) }),
  };
  const amendsField = (call: Invocation | undefined): Pick<LoggedCommit, 'amends'> =>
    call?.args.includes('--amend') ? { amends: true } : {};
  // A temporary folder may be a worktree, or a repository made for a trial. Its branch is not the task's.
  const isElsewhere = calls.some(({ folder }) => isScratchPath(`${folder}/.git`, workingFolder));
  const printed = parsePrintedCommits(step.output).map((each) => (isElsewhere ? { ...each, branch: null } : each));
  if (printed.length >= calls.length)
    return printed.map((each, at) => ({ ...place, ...each, ...amendsField(calls[at]) }));

  // The rest were quiet, or their output was cut.
  const mayHaveWorked = tookEffect(step) && !NOTHING_COMMITTED_REGEX.test(step.output);
  const listed = [...step.output.matchAll(ONELINE_LOG_REGEX)];
  const quiet = calls.flatMap((call) => {
    const subject = findSubject(call);
    if (!mayHaveWorked || subcommandAndArgs(call)[0] !== 'commit') return [];
    if (printed.some((each) => subject === undefined || each.subject === subject)) return [];
    const hash = listed.find(([, , text = '']) => hashSubject(text) === subject)?.[1];
    return { ...(hash && { hash }), ...(subject && { subject }), ...amendsField(call), branch: null };
  });
  return [...printed, ...quiet].map((each) => ({ ...place, ...each }));
}
