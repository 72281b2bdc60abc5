import { digest } from '../../base/digest.ts';
import { firstChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, Step } from '../../session/session.ts';
import { locationAt, type SessionLog } from '../session-log.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';
import { textAfter } from '../tags.ts';
import { messageCreatedAt, messageInfo } from './message-fields.ts';

export interface CallResult extends ToolResult {
  /** What the user typed when refusing the call. */
  feedback?: string | null;
}

export function parseCompletedCall(tool: unknown, text: string, { exit, timeout, signal }: JsonObject): CallResult {
  // A command that was stopped has no exit code.
  if (exit === null || timeout === true || signal)
    return { status: text.includes('User aborted the command') ? 'cancelled' : 'failed', text };
  return resultFromExitCode(asNumber(exit) ?? Number(tool === 'invalid'), text === '(no output)' ? '' : text);
}

/** OpenCode 2 keeps the wording of OpenCode 1 in the sessions that it copied. */
export function parseFailedCall(text: string): CallResult {
  const start = firstChars(text, 100).replace(/^Error: /, '');
  if (/^The user (?:rejected permission|dismissed|declined this tool call)/.test(start))
    return { status: 'rejected', text, feedback: textAfter(text, 'with the following feedback:') };
  return {
    status: /^(?:Tool execution aborted|The user has specified a rule)/.test(start) ? 'cancelled' : 'failed',
    text,
  };
}

/** What reading a message has in common in both versions. It keeps ids the same when a session is upgraded. */
export class MessageReader {
  readonly log: SessionLog;
  readonly info: JsonObject;
  /** The agent is between two responses of one turn. */
  isWorking: boolean = false;
  /** How the turn stopped is already recorded. */
  hasStopped: boolean = false;

  constructor(log: SessionLog, info: JsonObject) {
    this.log = log;
    this.info = info;
  }

  locate(message: JsonObject, line: number): { id: string; location: EventLocation } {
    return {
      id: digest(asText(this.info.id), asNonEmptyString(messageInfo(message).id) ?? line),
      location: locationAt(line, messageCreatedAt(message)),
    };
  }

  addPrompt(location: EventLocation, id: string, text: string): void {
    this.hasStopped = false;
    if (text === '') this.log.mark('idle', location);
    else this.log.prompt(location, id, this.info.parentID ? 'generated' : this.isWorking ? 'aside' : 'typed', text);
  }

  closeCall(step: Step, callId: unknown, location: EventLocation, result: CallResult): void {
    this.log.close(step, location, result);
    if (result.feedback) this.log.prompt(location, digest(step.responseId, asText(callId)), 'aside', result.feedback);
  }

  endResponse(finish: unknown): void {
    this.isWorking = finish === 'tool-calls' && this.log.events.at(-1)?.kind === 'step';
  }
}
