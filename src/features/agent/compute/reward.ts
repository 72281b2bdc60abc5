/** `auto` uses the session's grade if it has one, and its fitness otherwise. */
export const REWARD_SOURCES = ['auto', 'grade', 'fitness'] as const;
export type RewardSource = (typeof REWARD_SOURCES)[number];
