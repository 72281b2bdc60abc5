export const DAY_MS = 86_400_000;
export const DAY_SECONDS: number = DAY_MS / 1000;
