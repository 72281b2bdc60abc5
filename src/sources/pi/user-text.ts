import { textAfter } from '../tags.ts';

/** Text that OpenClaw's gateway adds to the user's message, or sends instead of one. */
const GATEWAY_JSON_BLOCK_REGEX = /^[^\n`]{1,80} \(untrusted[^\n)]{0,80}\):\n```json\n[^`]{0,20000}```/gm;
const GATEWAY_NOTICE_LINE_REGEX =
  /^(?:System(?: \(untrusted\))?: \[.*|\[Queued messages while agent was busy\]|---\nQueued #\d+.*|\[(?:media attached|message_id)[: ].*\]|To send an image back, .*)$/gm;
const TIMESTAMP_PREFIX_REGEX = /^\[(?:\w{3}|[A-Z]\w+ [^\]\n]{1,200}) \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] /gm;
const SCHEDULED_PROMPT_REGEX = /^(?:\[cron:|Read HEARTBEAT\.md|A scheduled reminder)/;
const GATEWAY_PROMPT_REGEX =
  /^(?:\[Subagent Context\]|\[System Message\]|A new session was started via|Pre-compaction memory flush)/;

export interface PiUserText {
  text: string;
  /** Null if a person sent it. */
  origin: 'scheduled' | 'generated' | null;
  isOpenClaw: boolean;
  /** The skill that came with it. */
  skill: string | undefined;
}

export function parsePiUserText(raw: string): PiUserText {
  const skill = /^<skill name="([^"]{1,200})"/.exec(raw)?.[1];
  const typed = raw.startsWith('<skill ') ? textAfter(raw, '</skill>') || `/skill:${skill ?? ''}` : raw;
  const text = typed
    .replace(GATEWAY_JSON_BLOCK_REGEX, '')
    .replace(GATEWAY_NOTICE_LINE_REGEX, '')
    .replace(TIMESTAMP_PREFIX_REGEX, '')
    .trim();
  const [isScheduled, isFromGateway] = [SCHEDULED_PROMPT_REGEX.test(text), GATEWAY_PROMPT_REGEX.test(text)];
  return {
    text,
    skill,
    origin: isScheduled ? 'scheduled' : isFromGateway || text.startsWith('Task: ') ? 'generated' : null,
    isOpenClaw: isScheduled || isFromGateway || text !== typed.trim(),
  };
}
