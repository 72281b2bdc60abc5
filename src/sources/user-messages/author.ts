import { firstChars, lastChars } from '../../base/excerpt.ts';
import { findTagContent } from '../tags.ts';
import { withQuotedPastes } from './pasted.ts';

/**
 * Who wrote the text of a user message.
 * - `person`: `text` is their own words, without what an app put around them.
 * - `goal`: a person set an objective with `/goal`.
 * - `schedule`: a timer sent these instructions.
 * - `attachment`: a person sent files or comments through an app, with no words of their own.
 * - `program`: a plugin, an app or another agent sent it.
 * - `none`: it asks for nothing.
 */
export interface AuthoredText {
  author: 'person' | 'goal' | 'schedule' | 'attachment' | 'program' | 'none';
  text: string;
}

interface LeadingElements {
  inner: string;
  rest: string;
}

const OPENING_TAG_REGEX = /<([\w-]{1,60})(?:\s[^<>]{0,2000})?>/y;
const SCHEDULE_TAG_REGEX = /^(?:heartbeat|scheduled-task)$/;
const AGENT_TAG_REGEX = /^(?:teammate|agent|cross-session)-message$/;
const NOTICE_TAG_REGEX = /^(?:system-reminder|task-notification)$/;

const AUTOMATION_HEADER_REGEX =
  /^Automation: .*\r?\nAutomation ID: .*(?:\r?\n(?:Automation \w+|Last run): .*){0,5}(?:\r?\n|$)/;
const AGENT_BANNER_REGEX =
  /^(?:(?:An?|Another) (?:\w+ ){0,2}(?:session|agent|teammate|peer) sent (?:you )?(?:a message|messages)|(?:New m|M)essages? from (?:\w+ ){0,2}(?:session|agent|teammate|peer))[^:\n]{0,40}:\s*/;
const PLUGIN_HEADER_REGEX = /^\[SYSTEM DIRECTIVE: [^\]\n]{1,120}\][ \t]*(?:\r?\n|$)/;
const PLUGIN_FOOTER_REGEX = /(?:^|\n)<!-- \w{1,40}_INTERNAL_\w{1,40} -->$/;
/** Claude's desktop app sends these in the person's name, and only the words tell. */
const APP_RESUME_REGEX =
  /^(?:I hit my usage limit while you were working, but it has reset now|(?:The app was quit|My computer went to sleep|The context window filled up) while you were working)\. Please continue from where you left off\.$/;

const GOAL_COMMAND_REGEX = /^\/goal(?:\s+|$)/;
const GOAL_SUBCOMMAND_REGEX = /^(?:clear|stop|off|reset|none|cancel|pause|resume|status|edit)?$/i;

const APP_CONTEXT_HEADING_REGEX = /^#{1,3} [^\n]{1,120}:[ \t]*\r?\n/;
const REQUEST_HEADING_REGEX = /^## My request(?: for Codex)?:/m;

/** The elements with these names that the text starts with, or null if it starts with none that is closed. */
function splitLeadingElements(text: string, names: RegExp): LeadingElements | null {
  const parts: string[] = [];
  let rest = text;
  for (;;) {
    OPENING_TAG_REGEX.lastIndex = 0;
    const [opening, name = ''] = OPENING_TAG_REGEX.exec(rest) ?? [];
    const end = opening && names.test(name) ? rest.indexOf(`</${name}>`) : -1;
    if (end < 0) return parts.length > 0 ? { inner: parts.join('\n'), rest } : null;
    parts.push(rest.slice(opening?.length, end).trim());
    rest = rest.slice(end + `</${name}>`.length).trimStart();
  }
}

function extractScheduledText(text: string): string | null {
  const header = AUTOMATION_HEADER_REGEX.exec(firstChars(text, 2000))?.[0];
  if (header) return text.slice(header.length).trim() || text;
  const element = splitLeadingElements(text, SCHEDULE_TAG_REGEX);
  return element?.rest === '' ? (findTagContent(element.inner, 'instructions') ?? element.inner) : null;
}

/** The harness ends with a note on where the message came from. Its wording varies, but it is never personal. */
function isHarnessNote(text: string): boolean {
  return text
    .split(/\n\s{0,20}\n/)
    .every((note) => /user|session|agent|teammate|peer|SendMessage/.test(note) && !/\?|\b(?:I|[Mm]y|me)\b/.test(note));
}

function extractAgentText(text: string): string | null {
  const element = splitLeadingElements(text.replace(AGENT_BANNER_REGEX, ''), AGENT_TAG_REGEX);
  return element && (element.rest === '' || isHarnessNote(element.rest)) ? element.inner : null;
}

function extractPluginText(text: string): string | null {
  const footer = PLUGIN_FOOTER_REGEX.exec(lastChars(text, 120))?.[0] ?? '';
  const body = text.slice(0, text.length - footer.length).replace(PLUGIN_HEADER_REGEX, '');
  return body === text ? null : body.trim();
}

/** What follows the files, tabs or chats that an app lists before the request; null if there is no such list. */
function extractRequest(text: string): string | null {
  const afterTags = splitLeadingElements(text, /./)?.rest;
  const context = afterTags ?? text;
  const heading = REQUEST_HEADING_REGEX.exec(context);
  const isFromApp =
    afterTags !== undefined ||
    heading?.index === 0 ||
    APP_CONTEXT_HEADING_REGEX.test(text) ||
    (text.startsWith('#') && heading?.[0].includes('Codex'));
  return heading && isFromApp ? context.slice(heading.index + heading[0].length).trim() : null;
}

/**
 * A mark counts only where its program puts it, and in its whole shape. So a person who quotes one, or asks about one,
 * is still a person.
 */
export function identifyAuthor(message: string): AuthoredText {
  const whole = message.trim();
  const text = splitLeadingElements(whole, NOTICE_TAG_REGEX)?.rest ?? whole;
  if (text === '' || APP_RESUME_REGEX.test(text)) return { author: 'none', text: '' };
  const scheduled = extractScheduledText(text);
  if (scheduled !== null) return { author: 'schedule', text: scheduled };
  const sent = extractAgentText(text) ?? extractPluginText(text);
  if (sent !== null) return { author: sent === '' ? 'none' : 'program', text: sent };
  const request = extractRequest(text);
  if (request === '') return { author: 'attachment', text };
  const words = request ?? text;
  const objective = words.replace(GOAL_COMMAND_REGEX, '');
  if (objective === words) return { author: 'person', text: withQuotedPastes(words) };
  return { author: GOAL_SUBCOMMAND_REGEX.test(objective) ? 'none' : 'goal', text: withQuotedPastes(objective) };
}
