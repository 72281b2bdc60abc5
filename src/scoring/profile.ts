export const PROFILES = ['calibrated', 'reference'] as const;
export type Profile = (typeof PROFILES)[number];

/** Raise this with any change that alters the facts or scores of an unchanged transcript. */
export const SCORING_VERSION = 6;
