/** `auto` is a session's grade where it has one, and else its fitness. */
export const REWARDS = ['auto', 'grade', 'fitness'] as const;
export type Reward = (typeof REWARDS)[number];
