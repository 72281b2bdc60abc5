/** `auto` uses the session's grade if it has one, and its fitness otherwise. */
export const REWARDS = ['auto', 'grade', 'fitness'] as const;
export type Reward = (typeof REWARDS)[number];
