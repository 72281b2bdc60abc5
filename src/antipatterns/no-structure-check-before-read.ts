import { head } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { lastPathSegment } from '../base/path.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';
import { fullyReadFile, isRead } from './file-reads.ts';

const LITERAL_LIMIT = 200;
const MAX_LOCAL_EDITS = 3;
const ASKS_FOR_WHOLE_FILE =
  /\b(?:read|whole|entire|investigate|analy[sz]e|summari[sz]e|explain|refactor|rewrite|split)\b/i;
const OPEN_ENDED_REQUEST = /\b(?:review|audit|debug|investigat|go through|understand)/i;
const SEARCH_PROGRAM = /^(?:grep|rg|ag|ack|ctags|ast-grep|sg|select-string)$/;
const OUTLINE_TOOL = /outline|symbol|structure|ctags|^lsp$/i;
/** Prose, diffs and saved output are meant to be read in full. */
const DOCUMENT_FILE = /\.(?:mdx?|txt|rst|diff|patch|output|pdf)$/i;

function isSearch(step: TaskStep): boolean {
  return (
    step.toolKind === 'search' ||
    step.toolKind === 'agent' ||
    step.invocations.some(({ program }) => SEARCH_PROGRAM.test(program))
  );
}

function hit(step: TaskStep, limit: number): Hit {
  const message = `a file of ${step.outputLines} lines was read whole with no search or outline first`;
  return { message, subject: step.paths[0] ?? step.description, evidence: [step], actual: step.outputLines, limit };
}

/** Open-ended work and heavy editing justify reading a whole file, unless the file is huge. */
function needsWholeFile(task: Task, path: string, edits: number, isHuge: boolean): boolean {
  const request = head(task.intent?.text ?? '', 1000);
  if (request.includes(lastPathSegment(path)) && ASKS_FOR_WHOLE_FILE.test(request)) return true;
  return !isHuge && (OPEN_ENDED_REQUEST.test(request) || edits > MAX_LOCAL_EDITS);
}

function precise(task: Task, { limit }: { limit: number }): Hit[] {
  if (!task.steps.some((step) => step.outputLines > limit)) return [];
  const editsOfFile = groupBy(
    task.steps.flatMap((step) => (step.toolKind === 'edit' ? [...new Set(step.paths.map(lastPathSegment))] : [])),
    (name) => name,
  );
  const searchedThreads = new Set<string | null>();
  return task.steps.flatMap((step) => {
    const path = step.outputLines > limit && !searchedThreads.has(step.thread) ? fullyReadFile(step) : null;
    if (isSearch(step)) searchedThreads.add(step.thread);
    if (path === null || DOCUMENT_FILE.test(path)) return [];
    const edits = editsOfFile.get(lastPathSegment(path))?.length ?? 0;
    return needsWholeFile(task, path, edits, step.outputLines >= 2 * limit) ? [] : [hit(step, limit)];
  });
}

function literal({ steps }: Task): Hit[] {
  if (
    steps.some(
      (step) => OUTLINE_TOOL.test(step.tool) || step.invocations.some(({ program }) => OUTLINE_TOOL.test(program)),
    )
  )
    return [];
  return steps
    .filter((step) => step.outputLines > LITERAL_LIMIT && isRead(step))
    .map((step) => hit(step, LITERAL_LIMIT));
}

export const noStructureCheckBeforeRead: Antipattern<{ limit: number }> = {
  id: 'no_structure_check_before_read',
  title: 'huge file read whole',
  advice: 'Tell the agent to search a large file first and read only the range it needs, or split the file.',
  rule: 'Search a large file first, and read only the range that you need.',
  defaults: { limit: 1000 },
  precise,
  literal,
};
