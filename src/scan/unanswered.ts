import { statSync } from 'node:fs';
import type { UnansweredRun } from '../analysis/gate.ts';
import { type Filters, sessionMatchesFilters } from '../analysis/window.ts';
import { inferProject } from '../session/project.ts';
import type { Transcript } from '../sources/format.ts';
import type { SessionAccess } from '../workspace/session-access.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface UnansweredOptions {
  /** Counts only scripted runs. Set for the default log folders, which also contain prompts that users abandoned. */
  onlyScripted: boolean;
  filters?: Filters;
  allows?: SessionAccess['allows'];
  isInWindow?(time: number): boolean;
}

function detectUnansweredRun(
  { path, source = path, format, relatedFiles, part }: Transcript,
  options: UnansweredOptions,
  { projects }: Workspace,
): UnansweredRun[] {
  const { events, parentId, agent, workingFolder, repository } = format.read(path, relatedFiles, { part: part?.id });
  const kinds = new Set(events.map(({ kind }) => kind));
  const prompt = events.findLast((event) => event.kind === 'prompt');
  const isScripted = format.id.endsWith('-stream') || prompt?.origin === 'generated';
  const wasAsked = (prompt !== undefined || kinds.has('outage')) && !kinds.has('interruption');
  if (parentId !== null || kinds.has('response') || !(isScripted || (wasAsked && !options.onlyScripted))) return [];

  const project = inferProject(workingFolder, repository);
  const origin = {
    agent,
    project: project?.name ?? null,
    project_path: project?.path ?? null,
    project_remote: project?.remote ?? undefined,
    source,
  };
  const isInWindow = options.isInWindow?.(prompt?.time ?? statSync(path).mtimeMs) ?? true;
  // A run that crashed early may not have logged its folder, so it could belong to any project.
  const { filters = {}, allows } = options;
  const fits =
    project === null
      ? sessionMatchesFilters(origin, { agent: filters.agent })
      : sessionMatchesFilters({ ...origin, project: projects.nameOf(origin) }, filters) && (allows?.(origin) ?? true);
  return isInWindow && fits ? [{ source, line: events.at(-1)?.line ?? 1 }] : [];
}

/** Finds the unanswered runs among transcripts without metrics and empty logs. */
export function findUnansweredRuns(
  transcripts: Transcript[],
  emptyLogs: string[],
  options: UnansweredOptions,
  workspace: Workspace,
): UnansweredRun[] {
  return [
    ...transcripts.flatMap((transcript) => detectUnansweredRun(transcript, options, workspace)),
    ...(options.onlyScripted ? [] : emptyLogs.map((source) => ({ source, line: 1 }))),
  ];
}

/** The line of the session's last prompt, if the only response to it was a service error. */
export function lastPromptOutageLine({ path, format, relatedFiles, part }: Transcript): number | null {
  const { events } = format.read(path, relatedFiles, { part: part?.id });
  const at = events.findLastIndex(({ kind }) => kind === 'prompt' || kind === 'response');
  const last = events[at];
  return last?.kind === 'prompt' && events.slice(at).some(({ kind }) => kind === 'outage') ? last.line : null;
}
