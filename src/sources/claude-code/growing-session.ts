import { isSameValue } from '../../base/same-value.ts';
import type { ModelResponse, Session } from '../../session/session.ts';
import { relativeLogPath } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import type { MalformedLine } from '../input/malformed.ts';
import { RecordCounter, type RecordCounts } from '../input/record-counter.ts';
import { type ParsedRecord, type RecordParserOptions, type RecordSource, readRecords } from '../input/records.ts';
import { agentIdOfLog, readClaudeCode, SessionReader } from './read.ts';
import { ReadOrder } from './read-order.ts';

/** A reader that is given the same logs again, and takes only the records that were added to them. */
class ResumingReader extends SessionReader {
  /** False once the reader's state is no longer what reading the logs from the start would give. */
  canResume: boolean = true;
  private readonly paths: string[];
  private readonly source: RecordSource;
  private readonly order: ReadOrder = new ReadOrder();
  /** The last record taken from each log, and its index. A log that is rewritten has other objects. */
  private readonly lastTaken: Map<string, { entry: ParsedRecord; at: number }> = new Map();
  private readonly entries: Map<string, (ParsedRecord | MalformedLine)[]> = new Map();
  private readonly rankOfResponse: Map<ModelResponse, number> = new Map();
  private hasRead: boolean = false;

  constructor(paths: string[], options: ReadOptions) {
    super({ ...options, records: (path, parserOptions) => this.takeNewRecords(path, parserOptions) });
    this.paths = paths;
    this.source = options.records ?? readRecords;
  }

  /** Returns null if the session has to be read from the start. */
  read(): Session | null {
    const [path, ...subAgentLogs] = this.paths as [string, ...string[]];
    this.readFiles(path, subAgentLogs);
    if (!this.canResume) return null;
    this.hasRead = true;
    if (subAgentLogs.length > 0) this.restoreResponseOrder();
    const session = this.buildWithoutChangingState(path);
    return session && { ...session, ...this.countRecords(path), unknownRecords: session.unknownRecords };
  }

  private *takeNewRecords(path: string, options: RecordParserOptions): Generator<ParsedRecord> {
    const entries = Array.from(this.source(path, options));
    this.entries.set(path, entries);
    const last = this.lastTaken.get(path);
    if (last && entries[last.at] !== last.entry) this.canResume = false;
    const rank = this.paths.indexOf(path);
    const agentId = rank === 0 ? null : agentIdOfLog(path);
    const hasOtherLogs = this.paths.length > 1;
    const { all } = this.shared.responses;
    const responseCount = all.length;
    for (let at = (last?.at ?? -1) + 1; at < entries.length && this.canResume; at++) {
      const entry = entries[at] as ParsedRecord | MalformedLine;
      if (entry.record === null) continue;
      if (hasOtherLogs && this.hasRead) this.canResume = this.order.canReadLate(entry.record, rank, agentId);
      if (hasOtherLogs) this.order.add(entry.record, rank);
      this.lastTaken.set(path, { entry, at });
      yield entry;
    }
    if (hasOtherLogs) for (const response of all.slice(responseCount)) this.rankOfResponse.set(response, rank);
  }

  /** The responses that belong to no task are listed in the order of their logs, with the transcript's copies last. */
  private restoreResponseOrder(): void {
    const rankOf = (response: ModelResponse): number => this.rankOfResponse.get(response) ?? this.paths.length;
    this.shared.responses.all.sort((a, b) => rankOf(a) - rankOf(b));
  }

  /** `buildSession` assumes that the log has ended. Where its changes cannot be taken back, the reader is not resumed. */
  private buildWithoutChangingState(path: string): Session | null {
    const { main, shared } = this;
    const { expectedCall } = main;
    const callsOfPrompt = Array.from(shared.callsOfPrompt, ([prompt, calls]) => [prompt, [...calls]] as const);
    const responseIds = shared.responses.all.map(({ id }) => id);
    main.expectedCall = null;
    const session = this.buildSession(path);
    main.expectedCall = expectedCall;
    for (const [prompt, calls] of callsOfPrompt) shared.callsOfPrompt.set(prompt, [...calls]);
    const mainEvents = main.events();
    this.canResume =
      mainEvents.length > 0 &&
      session.events.length > 0 &&
      !mainEvents.some((event) => event.kind === 'step' && event.isHandOff) &&
      shared.responses.all.every(({ id }, at) => id === responseIds[at]);
    if (!expectedCall) return session;
    return this.canResume ? { ...session, events: [...session.events, { kind: 'cutoff', ...expectedCall }] } : null;
  }

  /** Counts from the start, because a line that was half written is no longer damaged once it is finished. */
  private countRecords(transcript: string): RecordCounts {
    const counter = new RecordCounter((path) => this.entries.get(path) ?? []);
    for (const path of this.paths)
      for (const _ of counter.read(path, { log: path === transcript ? null : relativeLogPath(transcript, path) }));
    return counter.counts();
  }
}

/**
 * Returns the same as `readClaudeCode` on every call, but goes through only the new records where it can. It changes the
 * events of the sessions that it returned before, and callers must not change the fields that it set.
 */
export class GrowingClaudeSession {
  private last: { reader: ResumingReader; inputs: unknown } | null = null;

  read(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
    const paths = [path, ...relatedFiles];
    const inputs = [paths, options.keepsWholeText];
    const { last } = this;
    // Clear the state first, so that a read that fails halfway is not resumed.
    this.last = null;
    const resumed = last && isSameValue(last.inputs, inputs) ? this.readWith(last.reader, inputs) : null;
    return (
      resumed ??
      this.readWith(new ResumingReader(paths, options), inputs) ??
      readClaudeCode(path, relatedFiles, options)
    );
  }

  private readWith(reader: ResumingReader, inputs: unknown): Session | null {
    const session = reader.read();
    if (reader.canResume) this.last = { reader, inputs };
    return session;
  }
}
