import { toJsonLines } from '../../../support/claude-log.ts';
import type { Sandbox } from '../../../support/sandbox.ts';
import type { SessionScript, Writer } from '../session-script.ts';
import { atif } from './atif.ts';
import { chatDocument, chatLines, chatRequests } from './chat.ts';
import { claudeCode, claudeStream } from './claude.ts';
import { codex, codexBareLines, codexDocument, codexStream, codexWithItemEvents } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini, geminiDocument, geminiStream } from './gemini.ts';
import { gptme } from './gptme.ts';
import { putInOpenClaw } from './openclaw.ts';
import { exportOf, openCode, putInDatabase, treeOf } from './opencode.ts';
import { exportV2Of, openCode2, putInDatabaseV2 } from './opencode-2.ts';
import { otel } from './otel.ts';
import { openClaw, pi } from './pi.ts';

/** The layouts that consist of a single JSON or JSONL file. */
export const WRITERS: [string, Writer][] = Object.entries({
  claudeCode,
  claudeStream,
  codex,
  codexWithItemEvents,
  codexBareLines,
  codexDocument,
  codexStream,
  gemini,
  geminiDocument,
  geminiStream,
  pi,
  openClaw,
  copilot,
  openCode,
  openCode2,
  cursor,
  gptme,
  atif,
  otel,
  chatLines,
  chatDocument,
  chatRequests,
});

export interface Layout extends Omit<Writer, 'path' | 'records'> {
  name: string;
  /** Returns the path to score. */
  write(sandbox: Sandbox, work: SessionScript): string;
}

export function writeLog(sandbox: Sandbox, writer: Writer, work: SessionScript): string {
  return sandbox.write(writer.path(work), toJsonLines(writer.records(work)));
}

export const LAYOUTS: Layout[] = [
  ...WRITERS.map(([name, writer]) => ({
    ...writer,
    name,
    write: (sandbox: Sandbox, work: SessionScript) => writeLog(sandbox, writer, work),
  })),
  {
    ...claudeStream,
    name: 'claudeActionFile',
    write: (sandbox, work) => sandbox.write('execution.json', JSON.stringify(claudeStream.records(work), null, 2)),
  },
  {
    ...openCode,
    name: 'openCodeTree',
    isInDefaultFolder: true,
    write: (sandbox, work) =>
      treeOf(exportOf(work)).map(([path, record]) =>
        sandbox.write(`.local/share/opencode/storage/${path}`, JSON.stringify(record, null, 2)),
      )[0],
  },
  {
    ...openCode,
    name: 'openCodeDatabase',
    format: 'opencode-database',
    isInDefaultFolder: true,
    write: (sandbox, work) => putInDatabase(sandbox.path('.local/share/opencode/opencode.db'), exportOf(work)),
  },
  {
    ...openCode2,
    name: 'openCode2Database',
    format: 'opencode-database',
    isInDefaultFolder: true,
    write: (sandbox, work) => putInDatabaseV2(sandbox.path('.local/share/opencode/opencode.db'), exportV2Of(work)),
  },
  {
    ...openClaw,
    name: 'openClawDatabase',
    format: 'openclaw-database',
    write: (sandbox, work) =>
      putInOpenClaw(sandbox.path('.openclaw/agents/main/agent/openclaw-agent.sqlite'), {
        entries: openClaw.records(work),
      }),
  },
];
