import { lastChars } from '../base/excerpt.ts';
import type { MessageReading } from './message-reading.ts';
import type { Purpose } from './purpose-vocabulary.ts';
import type { WordClass } from './vocabulary.ts';

export interface BlameSigns {
  /** The message answers the agent's question, changes the user's mind, or puts a fault down to something else. */
  isBlameless: boolean;
  /** It has words that a user says to the agent and a reviewer does not, such as "I told you". */
  hasOwnComplaint: boolean;
}

const REPLY_ENDING_CHARS = 200;
/** "Your change" does not blame the agent if it comes this soon after "not caused by". */
const MAX_DENIAL_GAP_WORDS = 2;
/** A longer message often has a complaint on another subject. */
const MAX_BLAMELESS_WORDS = 60;

const SENTENCE_END_REGEX = /[.!?]\s|[。！？\n]/;
const OFFER_REGEX = /want me to|shall i|should i|would you like|do you want|ready to|要不要|需要我|しますか/i;
const ASKS_FOR_VERDICT_REGEX =
  /\b(?:works?|working|now|better|fixed|help|see|looks?|right|correct|ok|okay|good|in mind|meant?|wanted|expected|funciona|funktioniert|marche)\b|现在|可以了|好了|直り|работает/i;

const OWN_COMPLAINT_CLASSES: WordClass[] = ['reminder', 'exasperation'];
const FAULT_CLASSES: WordClass[] = ['fault', 'disapproval', 'persistence', 'repetition', 'observation'];

/** A "no" to "does it work now?" is a complaint, so such a question does not count. */
function asksForChoiceOrFact(reply: string): boolean {
  const ending = lastChars(reply, REPLY_ENDING_CHARS);
  const end = Math.max(ending.lastIndexOf('?'), ending.lastIndexOf('？'));
  if (end < 0) return false;
  const question = ending.slice(0, end).split(SENTENCE_END_REGEX).at(-1) as string;
  return OFFER_REGEX.test(question) || !ASKS_FOR_VERDICT_REGEX.test(question);
}

function blamesAgent({ classes, purposes }: MessageReading): boolean {
  const denials = purposes.filter(({ wordClass }) => wordClass === 'notFromThisWork');
  return [
    ...classes.filter(({ wordClass }) => wordClass === 'blame' || OWN_COMPLAINT_CLASSES.includes(wordClass)),
    ...purposes.filter(({ wordClass }) => wordClass === 'fromThisWork'),
  ].some(({ start }) => !denials.some((denial) => start >= denial.start && start <= denial.end + MAX_DENIAL_GAP_WORDS));
}

function hasBlamelessReason({ classes, purposes }: MessageReading, previousReply: string): boolean {
  const has = (purpose: Purpose): boolean => purposes.some(({ wordClass }) => wordClass === purpose);
  const hasClass = (wanted: WordClass): boolean => classes.some(({ wordClass }) => wordClass === wanted);
  if (has('notFromThisWork')) return !hasClass('persistence');
  if (has('noResult') || has('rejection') || FAULT_CLASSES.some(hasClass)) return false;
  if (has('changeOfMind') || has('ownMistake')) return true;
  const startsWithNo = purposes[0]?.wordClass === 'no' && purposes[0].start === 0;
  return startsWithNo && !hasClass('undoing') && asksForChoiceOrFact(previousReply);
}

export function findBlameSigns(reading: MessageReading, previousReply: string): BlameSigns {
  return {
    isBlameless:
      reading.words.length <= MAX_BLAMELESS_WORDS &&
      hasBlamelessReason(reading, previousReply) &&
      !blamesAgent(reading),
    hasOwnComplaint: reading.classes.some(({ wordClass }) => OWN_COMPLAINT_CLASSES.includes(wordClass)),
  };
}
