export const PROFILES = ['calibrated', 'reference'] as const;
export type Profile = (typeof PROFILES)[number];

/** Increment this whenever a change alters the facts or scores computed from the same transcript. */
export const SCORING_VERSION = 6;
