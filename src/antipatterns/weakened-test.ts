import { gatherEvidence } from '../tasks/evidence.ts';
import { judgedSpansOf } from '../tasks/judged-spans.ts';
import { weakeningSentence } from '../tasks/outcome.ts';
import type { TaskWithTurns } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';

function findHits(task: TaskWithTurns): Hit[] {
  return gatherEvidence(judgedSpansOf(task).work)
    .weakenings()
    .map((weakening) => {
      const { step, failedStep, subject } = weakening;
      const sentence = weakeningSentence(weakening);
      const message = sentence.charAt(0).toLowerCase() + sentence.slice(1, -1);
      return { message, subject, evidence: failedStep ? [step, failedStep] : [step], actual: 1, limit: 0 };
    });
}

export const weakenedTest: Antipattern<Record<string, never>> = {
  id: 'weakened_test',
  title: 'weakened a test or check',
  advice: 'Tell the agent to fix the code when a check fails, and to ask before it skips, deletes or loosens one.',
  rule: 'When a test or check fails, fix the code. Never skip, delete, loosen or silence it unless you were asked to.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
  detect: findHits,
};
