import type { Step } from '../../session/session.ts';
import { BackgroundCommands } from '../background-commands.ts';
import type { ReadOptions } from '../format.ts';
import { MetadataCollector } from '../metadata-collector.ts';
import { closeStep, type StepResult } from '../steps.ts';
import { ResponseIndex } from './responses.ts';

/**
 * State shared by all threads of a session. Everything is joined by id, because a response spans several lines, a
 * sub-agent's records can be in both its own log and its parent's, and a result can be logged before its call.
 */
export class SharedThreadState {
  readonly options: ReadOptions;
  readonly metadata: MetadataCollector = new MetadataCollector();
  readonly responses: ResponseIndex = new ResponseIndex();
  readonly background: BackgroundCommands = new BackgroundCommands();
  readonly steps: Map<string, Step> = new Map();
  /** The id of the call that started each sub-agent. */
  readonly callOfAgent: Map<string, string> = new Map();
  /** The calls that gave each prompt to a sub-agent, for logs with no agent ids. */
  readonly callsOfPrompt: Map<string, string[]> = new Map();
  /** The background command that each call polled. */
  readonly backgroundOfCall: Map<string, string> = new Map();
  private readonly earlyResults: Map<string, StepResult> = new Map();
  private readonly seenRecords: Set<string> = new Set();

  constructor(options: ReadOptions) {
    this.options = options;
  }

  checkAndMarkSeen(uuid: string | null): boolean {
    if (uuid === null) return false;
    return this.seenRecords.size === this.seenRecords.add(uuid).size;
  }

  addStep(callId: string, step: Step): void {
    this.steps.set(callId, step);
    const result = this.earlyResults.get(callId);
    this.earlyResults.delete(callId);
    if (result) this.addResult(callId, result);
  }

  addResult(callId: string, result: StepResult): void {
    const step = this.steps.get(callId);
    if (!step) {
      this.earlyResults.set(callId, result);
      return;
    }
    closeStep(step, result);
    this.background.addResult(step);
  }
}
