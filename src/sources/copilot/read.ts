import { digest } from '../../base/digest.ts';
import { lastChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { guidanceFromSkillName } from '../../session/metadata.ts';
import { type EventLocation, type ModelResponse, type Session, type Step, stepsOf } from '../../session/session.ts';
import { asTokenCount, parseToolInput } from '../fields.ts';
import { sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { locationAt, SessionLog } from '../session-log.ts';
import { resultFromExitCode } from '../steps.ts';
import { markMissingSubAgentLogs } from '../sub-agents.ts';
import { textAfter } from '../tags.ts';
import { timeOf } from '../times.ts';
import { ShutdownTotals } from './shutdowns.ts';

const KNOWN_TYPE_PREFIX_REGEX =
  /^(?:session|assistant|tool|hook|subagent|system|skill|permission|user_input|elicitation)\./;
const EXIT_CODE_NOTE_REGEX = /<(?:exited|shellId: [^<>]{0,80}completed) with exit code (-?\d+)>\s{0,4}$/;
const STILL_RUNNING_NOTE_REGEX = /<command (?:with|started in [\w ]{0,30}with) (?:shellId|sessionId|id): ([\w-]+)/;

class CopilotReader extends SessionLog {
  start: JsonObject = {};
  readonly threads: Set<Step | undefined> = new Set();
  readonly shutdowns: ShutdownTotals = new ShutdownTotals();
  private model: string | null = null;
  private readonly responses: Map<string | null, ModelResponse> = new Map();
  private readonly polledShells: Map<Step, string> = new Map();
  private isWorking: boolean = false;

  addRecord(record: JsonObject, line: number): void {
    const data = asObject(record.data);
    const type = asText(record.type);
    const location = locationAt(
      line,
      timeOf(record.timestamp),
      asNonEmptyString(record.agentId ?? data.parentToolCallId),
    );
    const id = digest(asText(this.start.sessionId), asNonEmptyString(record.id) ?? line, location.time);
    if (location.thread !== null) this.threads.add(this.step(data.parentToolCallId ?? data.toolCallId));
    else this.model = asNonEmptyString(data.model ?? data.newModel ?? data.selectedModel) ?? this.model;
    if (type === 'session.start') this.start = data;
    else if (type === 'user.message') this.addUserMessage(data, location, id);
    else if (type === 'assistant.message') this.addResponse(data, location, id);
    else if (type === 'tool.execution_start') this.addCall(data.toolName, data, location, id);
    else if (type === 'tool.execution_complete') this.addResult(data, location, id);
    else if (type === 'permission.completed') this.applyPermissionDenial(data, location, id);
    else if (type === 'session.shutdown') this.addShutdownUsage(data, location, id);
    else if (type === 'session.resume') this.shutdowns.startRun();
    else if (type === 'session.task_complete')
      this.respond(location, id, { text: asText(data.summary), model: this.model });
    else if (type === 'session.compaction_complete') this.mark('compaction', location);
    else if (type === 'skill.invoked') this.metadata.addGuidance(guidanceFromSkillName(asText(data.name)));
    else if (type === 'session.error') this.mark('outage', location);
    else if (type === 'abort') this.mark(/^user/.test(asText(data.reason)) ? 'interruption' : 'outage', location);
    else if (!KNOWN_TYPE_PREFIX_REGEX.test(type)) this.counter.countUnknown(type);
    if (/^(?:abort|session\.(?:error|task_complete|resume))$/.test(type)) this.isWorking = false;
  }

  private addUserMessage(data: JsonObject, location: EventLocation, id: string): void {
    const text = asText(data.content).trim();
    const isProgram = data.isAutopilotContinuation || /^(?:skill|agent|system)/.test(asText(data.source));
    if (text === '' || isProgram || location.thread !== null) this.mark('idle', location);
    else this.prompt(location, id, this.isWorking ? 'aside' : 'typed', text);
  }

  private addResponse(data: JsonObject, location: EventLocation, id: string): void {
    const output = asTokenCount(data.outputTokens);
    const response = this.respond(location, id, {
      model: asNonEmptyString(data.model) ?? this.model,
      text: asText(data.content).trim(),
      ...(output !== null && { bill: { input: null, cacheWrite: null, cacheRead: null, output } }),
    });
    this.shutdowns.addMessage(output, response.model);
    this.responses.set(location.thread, response);
    const requests = asObjects(data.toolRequests);
    if (location.thread === null) this.isWorking = requests.length > 0;
    for (const request of requests) this.addCall(request.name, request, location, id);
  }

  /** A call is listed in its message and again when it starts. */
  private addCall(name: unknown, data: JsonObject, location: EventLocation, id: string): void {
    if (this.step(data.toolCallId)?.endLine === null) return;
    const input = parseToolInput(data.arguments);
    const response = this.responses.get(location.thread) ?? this.respond(location, id);
    const step = this.call(location, response, asNonEmptyString(data.toolCallId), asNonEmptyString(name), input);
    const shell = asNonEmptyString(input.shellId ?? input.sessionId);
    if (shell !== null && step.toolKind !== 'shell') this.polledShells.set(step, shell);
  }

  private addResult(data: JsonObject, location: EventLocation, id: string): void {
    const step = this.step(data.toolCallId);
    if (!step || step.status === 'rejected') return;
    // Older versions name the model only here.
    const response = this.responses.get(step.thread);
    if (response) response.model = asNonEmptyString(data.model) ?? response.model;
    const { content, contents } = asObject(data.result);
    const error = asObject(data.error);
    const whole = asText(content) || asText(error.message);
    if (data.success === false) {
      if (error.code === 'rejected' || whole.startsWith('The user rejected'))
        this.closeAsRejected(step, textAfter(whole, 'feedback:'), location, id);
      else this.close(step, location, { status: error.code === 'denied' ? 'cancelled' : 'failed', text: whole });
      return;
    }
    const shell = this.polledShells.get(step);
    const note = shell || step.toolKind === 'shell' ? EXIT_CODE_NOTE_REGEX.exec(lastChars(whole, 200)) : null;
    const code = asNumber(note?.[1] ?? asObjects(contents).find(({ type }) => type === 'shell_exit')?.exitCode);
    const text = whole.slice(0, whole.length - (note?.[0].length ?? 0));
    if (shell) this.updateRunning(shell, text, code === null ? null : (all) => resultFromExitCode(code, all));
    this.close(step, location, resultFromExitCode(shell ? 0 : (code ?? 0), text));
    const running =
      step.toolKind === 'shell' && code === null && STILL_RUNNING_NOTE_REGEX.exec(lastChars(whole, 600))?.[1];
    if (running) this.leaveRunning(step, running);
  }

  private applyPermissionDenial(data: JsonObject, location: EventLocation, id: string): void {
    const { kind, feedback } = asObject(data.result);
    const step = this.step(data.toolCallId);
    if (step && kind === 'denied-interactively-by-user')
      this.closeAsRejected(step, asNonEmptyString(feedback), location, id);
  }

  private closeAsRejected(step: Step, feedback: string | null, location: EventLocation, id: string): void {
    this.close(step, location, { status: 'rejected', text: '' });
    if (feedback) this.prompt({ ...location, thread: null }, id, 'aside', feedback);
    else this.isWorking = false;
  }

  /** A total cannot be assigned to a task. */
  private addShutdownUsage(data: JsonObject, location: EventLocation, id: string): void {
    for (const [at, { model, usage }] of this.shutdowns.addShutdown(data).entries())
      this.addOverhead(location, at === 0 ? id : digest(id, model), { model, bill: usage, billIsSum: true });
  }
}

export function readCopilot(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const reader = new CopilotReader(options);
  for (const { line, record } of reader.counter.read(path)) reader.addRecord(record, line);
  markMissingSubAgentLogs(stepsOf(reader.events), (step) => reader.threads.has(step));
  const context = asObject(reader.start.context);
  reader.metadata.addBranch(1, context.branch);
  return reader.session({
    id: asNonEmptyString(reader.start.sessionId) ?? sessionNameOf(path),
    agent: 'copilot',
    agentVersion: asNonEmptyString(reader.start.copilotVersion),
    workingFolder: asNonEmptyString(context.gitRoot ?? context.cwd),
    repository: asNonEmptyString(context.repository),
    ...(reader.shutdowns.lacksSomeInput() && { lacksSomeInput: true }),
  });
}
