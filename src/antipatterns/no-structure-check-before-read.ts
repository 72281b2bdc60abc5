import { firstChars } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { argMax } from '../base/numbers.ts';
import { lastPathSegment } from '../base/path.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';
import { isFileReadStep, pathOfFullyReadFile } from './file-reads.ts';

const LITERAL_MAX_LINES = 200;
const MAX_EDITS_FOR_SMALL_CHANGE = 3;
const WHOLE_FILE_REQUEST_REGEX =
  /\b(?:read|whole|entire|investigate|analy[sz]e|summari[sz]e|explain|refactor|rewrite|split)\b/i;
const OPEN_ENDED_REQUEST_REGEX = /\b(?:review|audit|debug|investigat|go through|understand)/i;
const SEARCH_PROGRAM_REGEX = /^(?:grep|rg|ag|ack|ctags|ast-grep|sg|findstr)$/;
const OUTLINE_TOOL_NAME_REGEX = /outline|symbol|structure|ctags|^lsp$/i;
/** Prose, diffs and saved output are meant to be read in full. */
const DOCUMENT_EXTENSION_REGEX = /\.(?:mdx?|txt|rst|diff|patch|output|pdf)$/i;

function isSearchOrSubAgentStep(step: TaskStep): boolean {
  return (
    step.toolKind === 'search' ||
    step.toolKind === 'agent' ||
    step.invocations.some(({ program }) => SEARCH_PROGRAM_REGEX.test(program))
  );
}

function buildWholeFileReadHit(step: TaskStep, limit: number): Hit {
  const message = `a file of ${step.outputLines} lines was read whole with no search or outline first`;
  return { message, subject: step.paths[0] ?? step.description, evidence: [step], actual: step.outputLines, limit };
}

/** Open-ended work and heavy editing justify reading a whole file, unless the file is huge. */
function needsWholeFile(task: Task, path: string, edits: number, isHuge: boolean): boolean {
  const request = firstChars(task.intent?.text ?? '', 1000);
  if (request.includes(lastPathSegment(path)) && WHOLE_FILE_REQUEST_REGEX.test(request)) return true;
  return !isHuge && (OPEN_ENDED_REQUEST_REGEX.test(request) || edits > MAX_EDITS_FOR_SMALL_CHANGE);
}

function findHits(task: Task, { limit }: { limit: number }): Hit[] {
  if (!task.steps.some((step) => step.outputLines > limit)) return [];
  const editsOfFile = groupBy(
    task.steps.flatMap((step) => (step.toolKind === 'edit' ? [...new Set(step.paths.map(lastPathSegment))] : [])),
    (name) => name,
  );
  const searchedThreads = new Set<string | null>();
  const hits = task.steps.flatMap((step) => {
    const path = step.outputLines > limit && !searchedThreads.has(step.thread) ? pathOfFullyReadFile(step) : null;
    if (isSearchOrSubAgentStep(step)) searchedThreads.add(step.thread);
    if (path === null || DOCUMENT_EXTENSION_REGEX.test(path)) return [];
    const edits = editsOfFile.get(lastPathSegment(path))?.length ?? 0;
    return needsWholeFile(task, path, edits, step.outputLines >= 2 * limit) ? [] : [buildWholeFileReadHit(step, limit)];
  });
  // Several such reads are one habit, so report the largest and point to all.
  return hits.length === 0
    ? []
    : [{ ...argMax(hits, ({ actual }) => actual), evidence: hits.flatMap(({ evidence }) => evidence) }];
}

function findHitsAsPublished({ steps }: Task): Hit[] {
  if (
    steps.some(
      (step) =>
        OUTLINE_TOOL_NAME_REGEX.test(step.tool) ||
        step.invocations.some(({ program }) => OUTLINE_TOOL_NAME_REGEX.test(program)),
    )
  )
    return [];
  return steps
    .filter((step) => step.outputLines > LITERAL_MAX_LINES && isFileReadStep(step))
    .map((step) => buildWholeFileReadHit(step, LITERAL_MAX_LINES));
}

export const noStructureCheckBeforeRead: Antipattern<{ limit: number }> = {
  id: 'no_structure_check_before_read',
  title: 'read a huge file whole',
  advice: 'Tell the agent to search a large file first and read only the range it needs, or split the file.',
  rule: 'Search a large file first, and read only the range that you need.',
  defaults: { limit: 1000 },
  detect: findHits,
  detectAsPublished: findHitsAsPublished,
};
