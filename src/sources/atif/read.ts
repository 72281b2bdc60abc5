import { asNonEmptyString, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { type Session, stepsOf } from '../../session/session.ts';
import { withoutPlanHandOffs } from '../claude-code/plan-approval.ts';
import { relativeLogPath } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordCounter } from '../input/record-counter.ts';
import { nestedRecordsOf, type ParsedRecord } from '../input/records.ts';
import { type SubAgentSession, withSubAgents } from '../sub-agents.ts';
import { findReferencedFile } from './references.ts';
import { TrajectoryReader } from './steps.ts';

const ALWAYS_REPLYING_AGENT_REGEX = /^(?:claude-code|codex|gemini-cli)$/;

/** `unread` has the related files. Each is removed when it is read, so that references cannot form a loop. */
function readTrajectory(
  first: ParsedRecord,
  path: string,
  rootPath: string,
  unread: Set<string>,
  options: ReadOptions,
): Session {
  const agent = asObject(first.record.agent);
  const reader = new TrajectoryReader(agent, options);
  const logOf = (file: string): string | null => (file === rootPath ? null : relativeLogPath(rootPath, file));
  const open = (name: unknown): { file: string; entry: ParsedRecord } | null => {
    const file = findReferencedFile(path, name);
    const [entry] = file !== null && unread.delete(file) ? [...reader.counter.read(file, { log: logOf(file) })] : [];
    return entry && file ? { file, entry } : null;
  };
  const embedded: JsonObject[] = [];
  for (let part: ReturnType<typeof open> = { file: path, entry: first }; part; ) {
    const { record } = part.entry;
    for (const step of reader.counter.tallyRecords(nestedRecordsOf(part.entry, 'steps')))
      reader.addTrajectoryStep(step, asObject(record.agent).model_name, logOf(part.file));
    embedded.push(...asObjects(record.subagent_trajectories));
    part = open(record.continued_trajectory_ref);
  }

  const subAgents = [...reader.references].flatMap(([reference, starter], at): SubAgentSession[] => {
    const isNamed = (key: string, other: JsonObject): boolean => key in reference && reference[key] === other[key];
    const position = embedded.findIndex((other) => isNamed('trajectory_id', other) || isNamed('session_id', other));
    const [record] = position < 0 ? [] : embedded.splice(position, 1);
    const found = record ? { file: path, entry: { line: first.line, record } } : open(reference.trajectory_path);
    if (!found) return [];
    const session = readTrajectory(found.entry, found.file, rootPath, unread, options);
    // A sub-agent may have the same id as its parent, but needs its own thread.
    return [{ session: { ...session, id: `${session.id} ${at}` }, log: logOf(found.file), starter }];
  });
  const extra = asObject(agent.extra);
  const session = reader.buildSession(path, {
    id: asNonEmptyString(first.record.session_id),
    agent: asNonEmptyString(agent.name) ?? 'atif',
    agentVersion: asNonEmptyString(agent.version),
    // The folders are unordered, and the shortest one contains the others.
    workingFolder:
      asNonEmptyString(extra.cwd) ??
      [extra.cwds]
        .flat()
        .map(asText)
        .sort((a, b) => a.length - b.length)
        .find(Boolean) ??
      null,
    ...(!ALWAYS_REPLYING_AGENT_REGEX.test(asText(agent.name)) && { mayOmitReply: true }),
  });
  const whole = withSubAgents({ ...session, events: withoutPlanHandOffs(session.events) }, subAgents);
  // Claude Code's sub-agent steps are inline in the trajectory, so no log is missing.
  if (session.events.some(({ thread }) => thread !== null))
    for (const step of stepsOf(whole.events)) step.lacksSubAgentLog = false;
  return whole;
}

export function readAtif(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const counter = new RecordCounter();
  const [entry = { line: 1, record: {} }] = [...counter.read(path)];
  const session = readTrajectory(entry, path, path, new Set(relatedFiles), options);
  counter.mergeCounts(session);
  return { ...session, ...counter.counts() };
}
