import { atif } from './atif/index.ts';
import { chat } from './chat/index.ts';
import { claudeCode } from './claude-code/index.ts';
import { claudeStream } from './claude-code/stream.ts';
import { codex } from './codex/index.ts';
import { codexStream } from './codex/stream.ts';
import { copilot } from './copilot/index.ts';
import { cursor } from './cursor/index.ts';
import type { EnvironmentVariables, Format, LogFolder } from './format.ts';
import { gemini } from './gemini/index.ts';
import { geminiStream } from './gemini/stream.ts';
import { gptme } from './gptme/index.ts';
import { openClawDatabase } from './openclaw/index.ts';
import { openCodeDatabase } from './opencode/database.ts';
import { openCode } from './opencode/index.ts';
import { openTelemetry } from './otel/index.ts';
import { pi } from './pi/index.ts';
import { trialResult } from './results/trial-folder.ts';

export const FORMATS: readonly Format[] = [
  claudeCode,
  claudeStream,
  codex,
  codexStream,
  gemini,
  geminiStream,
  pi,
  openClawDatabase,
  copilot,
  openCode,
  openCodeDatabase,
  cursor,
  gptme,
  atif,
  openTelemetry,
  chat,
];

export function findFormatById(id: string): Format | undefined {
  return [...FORMATS, trialResult].find((format) => format.id === id);
}

export function defaultLogFolders(environment: EnvironmentVariables): LogFolder[] {
  return FORMATS.flatMap((format) => format.defaultFolders?.(environment) ?? []);
}

export function defaultLogPaths(environment: EnvironmentVariables): string[] {
  return defaultLogFolders(environment).flatMap((folder) => folder.logPaths());
}
