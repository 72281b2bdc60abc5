import { asNumber, asObjects, asText, type JsonObject } from '../../../base/json.ts';
import { round } from '../../../base/numbers.ts';
import { excerpt } from '../../../base/one-line.ts';
import { DAY_MS } from '../../../base/time.ts';

/** The fields to request from `gh pr list --json`. */
export const PULL_REQUEST_FIELDS = 'number,title,createdAt,isDraft,statusCheckRollup';
export const MAX_PULL_REQUESTS = 100;
export const CI_STATES = ['failing', 'pending', 'passing', 'none'] as const;

const MAX_TITLE_LENGTH = 120;
const FAILED_CI_STATUS_REGEX = /^(?:FAILURE|ERROR|TIMED_OUT|CANCELLED|ACTION_REQUIRED|STARTUP_FAILURE)$/;
const PASSED_CI_STATUS_REGEX = /^(?:SUCCESS|NEUTRAL|SKIPPED)$/;

type CiState = (typeof CI_STATES)[number];

export interface PullRequest {
  number: number | null;
  title: string;
  age_days: number | null;
  is_draft: boolean;
  ci: CiState;
}

export interface PullRequestQueue {
  count: number;
  /** True if the list reached the request limit, so there may be more. */
  is_capped: boolean;
  ci: Record<CiState, number>;
  /** Oldest first. */
  open: PullRequest[];
}

/**
 * A finished check run has a `conclusion`, and a commit status has a `state`. A check that was rerun is listed twice.
 */
function combineCiChecks(checks: JsonObject[]): CiState {
  const inOrder = checks.toSorted((a, b) => asText(a.startedAt).localeCompare(asText(b.startedAt)));
  const latest = new Map(
    inOrder.map((check, at) => [`${check.workflowName} ${check.name ?? check.context ?? at}`, check]),
  );
  const results = Array.from(latest.values(), (check) => asText(check.conclusion) || asText(check.state));
  if (results.length === 0) return 'none';
  if (results.some((result) => FAILED_CI_STATUS_REGEX.test(result))) return 'failing';
  return results.every((result) => PASSED_CI_STATUS_REGEX.test(result)) ? 'passing' : 'pending';
}

export function buildPullRequestQueue(listed: JsonObject[], now: number): PullRequestQueue {
  const open = listed
    .map(
      (each): PullRequest => ({
        number: asNumber(each.number),
        title: excerpt(asText(each.title), MAX_TITLE_LENGTH),
        age_days: round(asNumber(Math.max(0, now - Date.parse(asText(each.createdAt))) / DAY_MS), 1),
        is_draft: each.isDraft === true,
        ci: combineCiChecks(asObjects(each.statusCheckRollup)),
      }),
    )
    .sort((a, b) => (b.age_days ?? 0) - (a.age_days ?? 0));
  const count = (state: CiState): number => open.filter(({ ci }) => ci === state).length;
  return {
    count: open.length,
    is_capped: open.length >= MAX_PULL_REQUESTS,
    ci: { failing: count('failing'), pending: count('pending'), passing: count('passing'), none: count('none') },
    open,
  };
}
