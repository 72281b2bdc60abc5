import { once } from '../base/once.ts';
import type { SessionEvent } from '../session/session.ts';
import { hasFailedCheck } from '../tasks/checks.ts';
import { stepsWithNullAtBreaks } from '../tasks/repeats.ts';
import type { Task, TaskStep, TaskWithTurns } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';

/** Trying one change and taking it back is ordinary work. */
const MAX_UNDONE_EDITS = 1;
/** Words that agents use when they add a debug line, or break the code to prove a test, and plan to revert it. */
const TEMPORARY_EDIT_WORDS_REGEX =
  /\b(?:temporar|debug|instrument|timing|mutat|prove|for now|on purpose|deliberate|without (?:the|my) fix)/i;

function runsGitCommit(step: TaskStep): boolean {
  return step.invocations.some(({ program, args }) => program === 'git' && args.includes('commit'));
}

/** The steps that follow an agent message announcing a temporary change. */
function temporaryChangeSteps({ events }: Task): Set<SessionEvent> {
  let isAnnounced = false;
  return new Set(
    events.filter((event) => {
      if (event.kind === 'response' && event.text !== '') isAnnounced = TEMPORARY_EDIT_WORDS_REGEX.test(event.text);
      return isAnnounced;
    }),
  );
}

/** Tracking resets at a commit, because agents undo edits to split their work into commits. */
function findUndoneEditHits(task: Task): Hit[] {
  const pairs: [TaskStep, TaskStep][] = [];
  const edits = new Map<string, TaskStep>();
  const temporary = once(() => temporaryChangeSteps(task));
  for (const step of stepsWithNullAtBreaks(task)) {
    if (step === null || runsGitCommit(step)) edits.clear();
    if (step === null || step.replacements.length === 0 || step.changes.length === 0) continue;
    const keyOf = (from: string, to: string): string => `${step.paths[0]} ${from} ${to}`;
    const undone = step.replacements.map(({ before, after }) => edits.get(keyOf(after, before))).find(Boolean);
    for (const { before, after } of step.replacements) edits.set(keyOf(before, after), step);
    if (undone && !temporary().has(undone) && !temporary().has(step)) pairs.push([undone, step]);
  }
  const [first] = pairs;
  if (!first || pairs.length <= MAX_UNDONE_EDITS) return [];
  const message = `the agent undid ${pairs.length} of its own edits`;
  return [
    { message, subject: first[0].description, evidence: pairs.flat(), actual: pairs.length, limit: MAX_UNDONE_EDITS },
  ];
}

/** Finds files with too many rounds of an edit followed by a failed check. A passing check resets the count. */
function findEditFailCycleHits(task: Task, limit: number): Hit[] {
  const runs: { path: string; rounds: TaskStep[] }[] = [];
  const openRuns = new Map<string, TaskStep[]>();
  const edited = new Set<string>();
  for (const step of task.steps) {
    for (const { path, kind } of step.changes) if (kind === 'code') edited.add(path);
    if (hasFailedCheck(step)) {
      for (const path of edited) {
        const rounds = openRuns.get(path) ?? [];
        if (rounds.length === 0) runs.push({ path, rounds });
        rounds.push(step);
        openRuns.set(path, rounds);
      }
      edited.clear();
    } else if (step.checks.some((check) => check.passed)) {
      openRuns.clear();
      edited.clear();
    }
  }
  return runs.flatMap(({ path, rounds }) =>
    hitOverLimit(
      rounds,
      limit,
      path,
      `one file went through ${rounds.length} rounds of edit and failed check in a row`,
    ),
  );
}

export const editChurn: Antipattern<{ limit: number }> = {
  id: 'edit_churn',
  title: 'kept redoing its own edits',
  advice: 'Ask the agent to find and state the cause before it edits, instead of trying changes in turn.',
  rule: 'Find and state the cause of a problem before you edit. Do not try changes in turn to see what sticks.',
  defaults: { limit: 3 },
  detect: ({ turns }: TaskWithTurns, { limit }): Hit[] =>
    turns.flatMap((turn) => [...findUndoneEditHits(turn), ...findEditFailCycleHits(turn, limit)]),
};
