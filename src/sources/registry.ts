import { chat } from './chat/index.ts';
import { claudeCode } from './claude-code/index.ts';
import type { Environment, Format } from './format.ts';

export const FORMATS: readonly Format[] = [claudeCode, chat];

export function defaultLogFolders(environment: Environment): string[] {
  return FORMATS.flatMap((format) => format.defaultFolders?.(environment) ?? []);
}
