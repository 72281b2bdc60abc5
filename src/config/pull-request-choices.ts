export const PULL_REQUEST_CHOICES = ['off', 'mine', 'all'] as const;
export type PullRequestChoice = (typeof PULL_REQUEST_CHOICES)[number];
