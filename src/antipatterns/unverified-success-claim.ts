import { findUnbackedPassClaim, type UnbackedClaim } from '../tasks/claims.ts';
import { judgedSpansOf } from '../tasks/judged-spans.ts';
import type { Task, TaskWithTurns } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';

const UNBACKED_CLAIM_REASONS: Record<UnbackedClaim['gap'], string> = {
  failed: 'the last run failed',
  stale: 'code was edited after the last run',
  'never-run': 'the log shows no run',
};

function findHits(task: Task): Hit[] {
  const claim = findUnbackedPassClaim(task);
  if (!claim || !task.reply) return [];
  const message = `the reply says that ${claim.kind === 'test' ? 'the tests pass' : 'the build passes'}, but ${UNBACKED_CLAIM_REASONS[claim.gap]}`;
  return [{ message, subject: claim.sentence, evidence: [task.reply, ...claim.evidence], actual: 1, limit: 0 }];
}

export const unverifiedSuccessClaim: Antipattern<Record<string, never>> = {
  id: 'unverified_success_claim',
  title: 'claimed success without proof',
  advice: 'Tell the agent to run the checks again after its last edit, and to report only what that run showed.',
  rule: 'Run the checks again after your last edit, and report only what that run showed.',
  isFault: true,
  defaults: {},
  detect: (task: TaskWithTurns): Hit[] => judgedSpansOf(task).spans.flatMap(findHits),
};
