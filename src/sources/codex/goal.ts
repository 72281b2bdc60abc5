import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation } from '../../session/session.ts';
import { parseToolInput } from '../fields.ts';
import { findTagContent } from '../tags.ts';

const GOAL_CONTEXT_REGEX = /^\s*<(?:goal_context|codex_internal_context source="goal")/;
const XML_ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

export interface NewGoal {
  objective: string;
  location: EventLocation;
}

/** `/goal` leaves no prompt. Codex logs the objective when it is set, and again each time that it wakes the agent. */
export class GoalTracker {
  private objective: string | null = null;
  private unstarted: NewGoal | null = null;

  /** Takes the goal of a `thread_goal_updated` event. */
  addUpdate(value: unknown, location: EventLocation): void {
    const { objective, status = 'active' } = asObject(value);
    if (status === 'active') this.setObjective(asNonEmptyString(objective), location);
    else if (status === 'complete') [this.objective, this.unstarted] = [null, null];
  }

  /** Takes the text of a user item, which is all that some versions save. */
  addContext(text: string, location: EventLocation): void {
    if (!GOAL_CONTEXT_REGEX.test(text)) return;
    const objective = findTagContent(text, 'objective') ?? findTagContent(text, 'untrusted_objective');
    this.setObjective(
      objective?.replace(/&(?:lt|gt|amp);/g, (entity) => XML_ENTITIES[entity] ?? entity) ?? null,
      location,
    );
  }

  /** The agent can set a goal for itself, and that is no message. */
  addCall(item: JsonObject): void {
    if (item.name === 'create_goal') this.objective = asText(parseToolInput(item.arguments).objective).trim();
  }

  /** An app can also send the objective as a prompt. */
  addPrompt(text: string): void {
    if (this.unstarted && text.includes(this.unstarted.objective)) this.unstarted = null;
  }

  /** The goal that the person has set since the last call, if any. */
  takeNewGoal(): NewGoal | null {
    const goal = this.unstarted;
    this.unstarted = null;
    return goal;
  }

  private setObjective(text: string | null, location: EventLocation): void {
    const objective = text?.trim();
    if (!objective || objective === this.objective) return;
    this.objective = objective;
    this.unstarted = { objective, location };
  }
}
