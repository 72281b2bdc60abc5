import { asNumber, asObject, asObjects, asString, asText, type JsonObject, parseJson } from '../../base/json.ts';
import type { Place, Session, Step } from '../../session/session.ts';
import { callsInText } from '../chat/calls-in-text.ts';
import { Conversation } from '../chat/conversation.ts';
import { chatEnding } from '../chat/results.ts';
import { inputOf, textOf, timeOf, usageWithin, wordsOrImage } from '../fields.ts';
import { nameFrom } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { type Entry, itemsOf } from '../input/records.ts';
import { Tally } from '../input/tally.ts';
import { placeAt } from '../session-log.ts';
import { type SubAgent, withSubAgents } from '../sub-agents.ts';
import { spansBetween } from '../tags.ts';
import { referredFile, subAgentReferences } from './references.ts';

/** Terminus puts the task inside its own instructions. */
function requestIn(text: string): string {
  const [task] = spansBetween(text, '\nTask Description:\n', '\nCurrent terminal state:');
  return task?.inner.trim() ?? text;
}

class TrajectoryReader extends Conversation {
  /** For each reference to a sub-agent's trajectory, the step that holds it; undefined for the harness's own helpers. */
  readonly references: Map<JsonObject, Step | undefined> = new Map();
  /** Whether the agent had stopped, so that a user step can be a person's answer and not the harness's. */
  private isWaiting: boolean = false;
  private hasRequest: boolean = false;

  add({ line, record }: Entry, model: unknown, log: string | null): void {
    if (record.is_copied_context === true) return;
    const place = { ...placeAt(line, timeOf(record.timestamp)), log };
    const steps = record.source === 'agent' ? this.addAgent(record, model, place) : [];
    if (record.source === 'user') this.addUser(wordsOrImage(record.message), place);
    else if (asObject(asObject(record.extra).context_management).type === 'compaction') this.mark('compaction', place);
    else if (record.source !== 'system' && record.source !== 'agent') this.tally.unknown(asText(record.source));
    const starter = steps.find((step) => step.toolKind === 'agent') ?? steps[0];
    for (const reference of subAgentReferences(record)) this.references.set(reference, starter);
  }

  private addUser(text: string, place: Place): void {
    // As a rule a benchmark wrote the first prompt. A later answer to the agent shows that someone was there.
    if (!this.hasRequest) this.user(place, 'generated', requestIn(text));
    else if (this.isWaiting) {
      const first = this.events.find((event) => event.kind === 'prompt');
      if (first) first.origin = 'typed';
      this.user(place, 'typed', text);
    }
    this.hasRequest = true;
  }

  private addAgent(record: JsonObject, model: unknown, place: Place): Step[] {
    const message = textOf(record.message);
    const results = asObjects(asObject(record.observation).results);
    const listed = asObjects(record.tool_calls).map((call) => ({
      id: asString(call.tool_call_id),
      name: asString(call.function_name),
      input: inputOf(call.arguments),
    }));
    const calls = listed.length === 0 && results.length > 0 ? callsInText(message) : listed;
    const metrics = asObject(record.metrics);
    const closing = calls.find((call) => /^(?:finish|submit|mark_task_complete)$/.test(call.name ?? ''));
    const steps = this.assistant(
      place,
      null,
      calls.filter((call) => call !== closing),
      {
        text: asString(closing?.input.message) ?? asString(asObject(parseJson(message)).analysis) ?? message,
        model: asString(record.model_name ?? model),
        costUsd: asNumber(metrics.cost_usd),
        usage: usageWithin({
          input: metrics.prompt_tokens,
          cacheRead: metrics.cached_tokens,
          cacheWrite: asObject(metrics.extra).cache_creation_input_tokens,
          output: metrics.completion_tokens,
        }),
      },
    );
    for (const result of steps.length > 0 ? results : []) {
      const step = this.callNamed(asString(result.source_call_id));
      const ending = chatEnding({ ...asObject(result.extra), ...result });
      // A picture of a terminal shows no exit code.
      const isScreen = /^(?:New Terminal Output|Current [Tt]erminal)/.test(ending.text);
      this.answer(step, place, isScreen ? { ...ending, status: 'unknown' } : ending);
    }
    this.isWaiting = steps.length === 0 && results.length === 0;
    return steps;
  }
}

/** `unread` holds the companion files. Each is taken out as it is read, so that references cannot go round. */
function readTrajectory(first: Entry, path: string, top: string, unread: Set<string>, options: ReadOptions): Session {
  const reader = new TrajectoryReader(options);
  const logOf = (file: string): string | null => (file === top ? null : nameFrom(top, file));
  const open = (name: unknown): { file: string; entry: Entry } | null => {
    const file = referredFile(path, name);
    const [entry] = file !== null && unread.delete(file) ? [...reader.tally.read(file)] : [];
    return entry && file ? { file, entry } : null;
  };
  const embedded: JsonObject[] = [];
  for (let part: ReturnType<typeof open> = { file: path, entry: first }; part; ) {
    const { record } = part.entry;
    for (const step of reader.tally.counted(itemsOf(part.entry, 'steps')))
      reader.add(step, asObject(record.agent).model_name, logOf(part.file));
    embedded.push(...asObjects(record.subagent_trajectories));
    part = open(record.continued_trajectory_ref);
  }

  const subAgents = [...reader.references].flatMap(([reference, starter], at): SubAgent[] => {
    const isNamed = (key: string, other: JsonObject): boolean => key in reference && reference[key] === other[key];
    const position = embedded.findIndex((other) => isNamed('trajectory_id', other) || isNamed('session_id', other));
    const [record] = position < 0 ? [] : embedded.splice(position, 1);
    const found = record ? { file: path, entry: { line: first.line, record } } : open(reference.trajectory_path);
    if (!found) return [];
    const session = readTrajectory(found.entry, found.file, top, unread, options);
    // A sub-agent may share its parent's id, and needs a thread of its own.
    return [{ session: { ...session, id: `${session.id} ${at}` }, log: logOf(found.file), starter }];
  });
  const agent = asObject(first.record.agent);
  const session = reader.finish(path, {
    id: asString(first.record.session_id),
    agent: asString(agent.name) ?? 'atif',
    agentVersion: asString(agent.version),
    workingFolder: asString(asObject(agent.extra).cwd),
  });
  return withSubAgents(session, subAgents);
}

export function readAtif(path: string, companions: string[], options: ReadOptions = {}): Session {
  const file = new Tally();
  const [entry = { line: 1, record: {} }] = [...file.read(path)];
  const session = readTrajectory(entry, path, path, new Set(companions), options);
  file.add(session);
  return { ...session, ...file.counts() };
}
