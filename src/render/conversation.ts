import { durationText, tokenCountText } from '../analysis/value-text.ts';
import type { PromptOrigin } from '../session/session.ts';
import type { BoundaryLabel, Signal } from '../signals/signal.ts';
import type { StyledText } from './page.ts';

// A task's conversation, worded and folded, as both the terminal and the page show it.

/** What a person can correct about a message. */
export interface MessageLabels {
  id: string;
  signal: Signal;
  hasSignalLabel: boolean;
  /** Null if the session's tasks cannot be split again. */
  boundary: BoundaryLabel | null;
  hasBoundaryLabel: boolean;
}

export interface ShownMessage {
  kind: 'message';
  line: number;
  origin: PromptOrigin | null;
  speaker: string;
  text: string;
  /** Says why there is no text. */
  missing?: string;
  /** How it was read, and what it counts for. */
  reading: StyledText[];
  labels?: MessageLabels;
  inTask?: number;
}

export interface ShownReply {
  kind: 'reply';
  line: number;
  text: string;
}

export interface ShownStep {
  kind: 'step';
  line: number;
  tool: string;
  description: string;
  status: StyledText;
  seconds: number | null;
  tokens: number | null;
  error?: string;
  /** For a sub-agent's step, where it is in that agent's log. */
  place?: string;
}

export interface ShownFinding {
  kind: 'finding';
  line: number;
  rule: string;
  title: string;
  /** Its id and the lines of its evidence. */
  aside: string;
  text: string;
  subject: string;
  advice: string;
}

/** Routine steps in a row, with what the agent said between them. */
export interface FoldedSteps {
  kind: 'folded';
  line: number;
  /** Its place among the task's entries, because several can have one line. */
  position: number;
  summary: string;
  entries: (ShownStep | ShownReply)[];
}

export type ShownEntry =
  ShownMessage | ShownReply | ShownStep | ShownFinding | FoldedSteps | { kind: 'note'; line: number; text: string };

/** Worded only when a step is shown, because a page can hold half a million steps. */
export function stepCostText({ seconds, tokens }: ShownStep): string {
  const costs = [seconds !== null && durationText(seconds), tokens !== null && `${tokenCountText(tokens)} tokens`];
  return costs.filter(Boolean).join(', ');
}
