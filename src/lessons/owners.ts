/** Who or what could remove an agent's friction. */
export const OWNERS = ['self', 'tooling', 'operator', 'upstream', 'architectural'] as const;
export type Owner = (typeof OWNERS)[number];
