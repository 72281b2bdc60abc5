import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asNumber, asObject, asText, isObject, type JsonObject } from '../../base/json.ts';
import { guidanceFromSkillName } from '../../session/metadata.ts';
import {
  type EventLocation,
  type ModelResponse,
  type PriceTiers,
  type PromptOrigin,
  responsesOf,
  type Session,
  type SessionEvent,
  startsTurn,
} from '../../session/session.ts';
import type { EventPredicate } from '../copies.ts';
import { contentToText } from '../fields.ts';
import { sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordPositions } from '../record-ranges.ts';
import { locationAt, type ResponseDetails, SessionLog } from '../session-log.ts';
import { findTagContent } from '../tags.ts';
import { timeOf } from '../times.ts';
import { CallTracker } from './calls.ts';
import { CompactionTracker } from './compactions.ts';
import { CopiedTurnTracker, markCopiedItems } from './forks.ts';
import { GoalTracker } from './goal.ts';
import { findParentThreadId, parseCodexUsage, type RolloutItem, readRolloutItems } from './items.ts';
import { parseCodexRateLimits } from './limits.ts';
import { extractUserText, unwrapPrompt } from './user-text.ts';

const BOOKKEEPING_TYPE_REGEX =
  /^(?:world_state|inter_agent_communication\w*|ghost_snapshot|compaction\w*|agent_\w+|thread_\w+|collab_\w+|\w+_(?:begin|end)|dynamic_tool_call_\w+|sub_agent_activity|guardian_assessment|view_image_tool_call|undo_completed|context_compacted)$/;

/** One file of a thread. */
export interface Rollout {
  session: Session;
  meta: JsonObject;
  /** Tests for the events from this place in the thread on. Only the newest layout numbers its items. */
  eventsFrom(ordinal: number): EventPredicate;
}

class RolloutReader {
  readonly log: SessionLog;
  private readonly calls: CallTracker;
  private readonly goals: GoalTracker = new GoalTracker();
  private readonly compactions: CompactionTracker = new CompactionTracker();
  private readonly copiedTurns: CopiedTurnTracker = new CopiedTurnTracker();
  private readonly ordinals: (number | null)[] = [];
  private readonly eventPositions: RecordPositions<SessionEvent>;
  private readonly overheadPositions: RecordPositions<SessionEvent>;
  /**
   * Ids depend on how many events came before, and users' labels depend on the ids. So these keep the count as version
   * 0.1.0 made it: without goals and turn errors, and with undone responses as overhead.
   */
  private uncountedEvents: number = 0;
  private uncountedOverhead: number = 0;
  private meta: JsonObject | null = null;
  private workingFolder: string | null = null;
  private model: string | null = null;
  private tiers: PriceTiers | undefined;
  /** The newest response of the running turn. */
  private response: ModelResponse | null = null;
  /** If true, the model's next item starts a new response. */
  private isResponseComplete: boolean = false;
  private hasTurnEvents: boolean = false;
  private isReviewing: boolean = false;
  /** The last item of a turn that has started but not yet ended. */
  private unfinished: EventLocation | null = null;
  private runningTotal: number | null = null;
  /** Prompts as sent to the model. They are used only if the log has no events that say which ones the user sent. */
  private readonly unconfirmed: Set<SessionEvent> = new Set();
  private confirmsPrompts: boolean = false;

  constructor(options: ReadOptions) {
    this.log = new SessionLog(options);
    this.calls = new CallTracker(this.log);
    this.eventPositions = new RecordPositions(this.log.events);
    this.overheadPositions = new RecordPositions(this.log.overhead);
  }

  addItem(item: RolloutItem & { isCopy?: true }): void {
    const { line, time, type, payload, ordinal, isCopy } = item;
    const location = locationAt(line, time);
    this.tiers = item.tiers;
    this.ordinals.push(ordinal);
    this.overheadPositions.next();
    this.copiedTurns.addItem(item, this.eventPositions.next());
    if (isCopy) this.updateTokenTotal(asObject(payload.info));
    else if (type === 'session_meta') this.meta ??= payload;
    else if (type === 'response_item') this.addResponseItem(payload, location);
    else if (type === 'event_msg') this.addEvent(payload, location);
    else if (type === 'token_usage_record') this.compactions.addUsageRecord(payload);
    else if (type === 'compacted') {
      this.log.mark('compaction', location);
      if (!this.copiedTurns.isInCopy()) this.compactions.addCompaction(payload, location, this.modelAndTiers());
    } else if (type === 'turn_context') {
      this.model = asNonEmptyString(payload.model) ?? this.model;
      this.workingFolder ??= asNonEmptyString(payload.cwd);
    } else this.countIfUnknownType(type);
  }

  private modelAndTiers(): ResponseDetails {
    return { model: this.model, tiers: this.tiers };
  }

  private countIfUnknownType(type: string): void {
    if (!BOOKKEEPING_TYPE_REGEX.test(type)) this.log.counter.countUnknown(type);
  }

  private createEventId(location: EventLocation): string {
    return digest(
      asText(this.meta?.id),
      location.time,
      this.countEvents(),
      this.log.overhead.length + this.uncountedOverhead,
    );
  }

  private countEvents(): number {
    return this.log.events.length - this.uncountedEvents;
  }

  private addUncounted(add: () => void): void {
    const before = this.log.events.length;
    add();
    this.uncountedEvents += this.log.events.length - before;
  }

  private isScript(): boolean {
    const { source, originator } = this.meta ?? {};
    return source === 'exec' || originator === 'codex_exec' || isObject(source);
  }

  private addGoalIfNew(): void {
    const goal = this.goals.takeNewGoal();
    if (!goal) return;
    const id = digest(asText(this.meta?.id), goal.location.time, goal.objective);
    const origin = this.isScript() ? 'generated' : 'command';
    this.addUncounted(() => this.log.prompt(goal.location, id, origin, goal.objective));
  }

  private getOrStartResponse(location: EventLocation): ModelResponse {
    if (this.response === null) this.addGoalIfNew();
    if (this.response === null || this.isResponseComplete)
      this.response = this.log.respond(location, this.createEventId(location), this.modelAndTiers());
    this.isResponseComplete = false;
    return this.response;
  }

  private addPrompt(location: EventLocation, message: string, knownOrigin?: PromptOrigin): SessionEvent {
    const { text, origin } = unwrapPrompt(message);
    this.goals.addPrompt(text);
    const isMidTurn = this.hasTurnEvents && this.response !== null;
    if (isMidTurn) this.isResponseComplete = true;
    else this.response = null;
    // The oldest layouts have a timestamp only for the session.
    const time = location.time ?? (this.log.events.length === 0 ? timeOf(this.meta?.timestamp) : null);
    const kind = this.isScript() ? 'generated' : (knownOrigin ?? (isMidTurn ? 'aside' : origin));
    return this.log.prompt({ ...location, time }, this.createEventId(location), kind, text);
  }

  private addUserItem(item: JsonObject, location: EventLocation): void {
    const whole = contentToText(item.content);
    if (whole.includes('<environment_context>')) this.workingFolder ??= findTagContent(whole, 'cwd');
    if (whole.startsWith('<skill>'))
      this.log.metadata.addGuidance(guidanceFromSkillName(findTagContent(whole, 'name') ?? ''));
    this.goals.addContext(whole, location);
    if (whole.startsWith('<turn_aborted>')) this.endTurnEarly('interruption', location);
    const text = extractUserText(item);
    if (text !== '' && !this.confirmsPrompts) this.unconfirmed.add(this.addPrompt(location, text));
  }

  private addConfirmedPrompt(location: EventLocation, text: string, origin?: PromptOrigin): void {
    this.confirmsPrompts = true;
    const typed = extractUserText({ content: text });
    // A review logs the prompt that it gives its own reviewer.
    if (typed !== '' && !this.isReviewing) this.addPrompt(location, typed, origin);
  }

  private addResponseItem(item: JsonObject, location: EventLocation): void {
    const type = asText(item.type);
    if (item.role === 'user') this.addUserItem(item, location);
    else if (type.endsWith('_output')) {
      this.calls.addOutput(item, location);
      this.isResponseComplete = true;
    } else if (item.role === 'assistant' || type === 'reasoning' || type.endsWith('_call')) {
      const response = this.getOrStartResponse(location);
      response.endTime = location.time;
      // An end-of-turn hook reads the log before Codex has logged the end of the turn.
      if (this.unfinished) this.unfinished = item.phase === 'final_answer' ? null : location;
      if (type.endsWith('_call')) this.calls.addCall(item, response, location);
      this.goals.addCall(item);
      if (type === 'message') response.text += `${response.text && '\n'}${contentToText(item.content)}`;
    } else if (type !== 'message') this.countIfUnknownType(type);
  }

  private addEvent(event: JsonObject, location: EventLocation): void {
    const item = event.type === 'item_completed' ? asObject(event.item) : event;
    const type = asText(item.type);
    const isPatch = type === 'patch_apply_end' || type === 'FileChange';
    if (isPatch || type === 'exec_command_end' || type === 'CommandExecution')
      this.calls.addEndEvent(item, isPatch, () => this.response ?? this.getOrStartResponse(location), location);
    else if (type === 'token_count') {
      this.addUsage(asObject(event.info), location);
      for (const reading of parseCodexRateLimits(asObject(event.rate_limits), location.time))
        this.log.metadata.addRateLimit(reading);
    } else if (type === 'UserMessage') this.addConfirmedPrompt(location, extractUserText(item));
    else if (type === 'user_message') {
      const hasImage = [event.images, event.local_images].some((images) => Array.isArray(images) && images.length > 0);
      if ((event.kind ?? 'plain') === 'plain')
        this.addConfirmedPrompt(location, asText(event.message) || (hasImage ? '[image]' : ''));
    } else if (/^(?:task|turn)_(?:started|complete)$/.test(type)) {
      this.hasTurnEvents = true;
      this.unfinished = type.endsWith('started') ? location : null;
      this.response = null;
      // A goal or a sub-agent's notification can start a turn with no prompt.
      if (type.endsWith('started') && this.log.events.length > 0) this.log.mark('idle', location);
      if (isObject(event.error)) this.addUncounted(() => this.log.mark('outage', location));
    } else if (/^(?:entered_review_mode|EnteredReviewMode)$/.test(type)) {
      this.addConfirmedPrompt(location, `/review ${asText(item.user_facing_hint)}`.trim(), 'command');
      this.isReviewing = true;
    } else if (/^(?:exited_review_mode|ExitedReviewMode)$/.test(type)) this.isReviewing = false;
    else if (type === 'turn_aborted')
      this.endTurnEarly(event.reason === 'interrupted' ? 'interruption' : 'idle', location);
    else if (type === 'error') this.endTurnEarly('outage', location);
    else if (type === 'thread_goal_updated') this.goals.addUpdate(event.goal, location);
    else if (type === 'thread_rolled_back') this.rollBackTurns(asNumber(event.num_turns) ?? 0);
    else if (item === event) this.countIfUnknownType(type);
  }

  private endTurnEarly(kind: 'interruption' | 'outage' | 'idle', location: EventLocation): void {
    this.log.mark(kind, location);
    this.isResponseComplete = true;
    this.isReviewing = false;
    this.hasTurnEvents = false;
    this.unfinished = null;
  }

  private rollBackTurns(turns: number): void {
    const live = this.log.liveEvents();
    const counts = (event: SessionEvent): boolean => !this.confirmsPrompts || !this.unconfirmed.has(event);
    const first = turns > 0 ? live.filter(startsTurn).filter(counts).slice(-turns)[0] : undefined;
    const undone = first ? live.slice(live.indexOf(first)) : [];
    const from = first ? this.log.events.indexOf(first) : Number.POSITIVE_INFINITY;
    this.log.discard((_, at) => at >= from);
    this.uncountedEvents += undone.length;
    this.uncountedOverhead += responsesOf(undone).length;
  }

  /** Stores the running total. Returns false if it is unchanged, as in about one in eight token count events. */
  private updateTokenTotal(info: JsonObject): boolean {
    const usage = asObject(info.total_token_usage);
    const total = asNumber(usage.total_tokens ?? usage.input_tokens);
    const isNew = total === null || total !== this.runningTotal;
    this.runningTotal = total ?? this.runningTotal;
    return isNew;
  }

  /** Depending on the version, the count comes before a response's items, after them, or after their results. */
  private addUsage(info: JsonObject, location: EventLocation): void {
    const usage = this.updateTokenTotal(info) ? parseCodexUsage(info.last_token_usage) : null;
    if (usage === null) return;
    const hasEnded = /^(?:interruption|outage|compaction)$/.test(this.log.events.at(-1)?.kind ?? '');
    if (this.response?.usage === null) this.response.usage = usage;
    else if (hasEnded) this.log.addOverhead(location, this.createEventId(location), { usage, ...this.modelAndTiers() });
    else {
      this.isResponseComplete = true;
      this.getOrStartResponse(location).usage = usage;
    }
  }

  buildRollout(path: string): Rollout {
    const meta = this.meta ?? {};
    if (this.unfinished && this.response) this.log.mark('cutoff', this.unfinished);
    if (this.confirmsPrompts) this.log.discard((event) => this.unconfirmed.has(event));
    const ranges = this.copiedTurns.copiedRecords();
    const copied = new Set([...this.eventPositions.itemsIn(ranges), ...this.overheadPositions.itemsIn(ranges)]);
    this.log.discardCopies((event) => copied.has(event));
    this.compactions.addBillsTo(this.log);
    this.log.metadata.addBranch(1, asObject(meta.git).branch);
    const session = this.log.session({
      id: asNonEmptyString(meta.id) ?? sessionNameOf(path),
      agent: 'codex',
      agentVersion: asNonEmptyString(meta.cli_version),
      parentId: findParentThreadId(meta),
      workingFolder: asNonEmptyString(meta.cwd) ?? this.workingFolder,
      repository: asNonEmptyString(asObject(meta.git).repository_url),
    });
    return { session, meta, eventsFrom: (ordinal) => this.findEventsFrom(ordinal) };
  }

  private findEventsFrom(first: number): EventPredicate {
    const from = this.ordinals.findIndex((ordinal) => ordinal !== null && ordinal >= first);
    // The finished session has copies of the prompts, with the same ids.
    const keyOf = (event: SessionEvent): unknown => (event.kind === 'prompt' ? event.id : event);
    const keys = new Set([...this.eventPositions.itemsIn(from < 0 ? [] : [[from, this.ordinals.length]])].map(keyOf));
    return (event) => keys.has(keyOf(event));
  }
}

export function readRollout(path: string, options: ReadOptions): Rollout {
  const reader = new RolloutReader(options);
  for (const item of markCopiedItems(readRolloutItems(path, reader.log.counter))) reader.addItem(item);
  return reader.buildRollout(path);
}
