/** Who or what could remove an agent's friction. */
export const FRICTION_OWNERS = ['self', 'tooling', 'operator', 'upstream', 'architectural'] as const;
export type FrictionOwner = (typeof FRICTION_OWNERS)[number];
