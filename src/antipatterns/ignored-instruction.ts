import { truncateMiddle } from '../base/excerpt.ts';
import { findAllMatches } from '../base/matches.ts';
import { lastPathSegment } from '../base/path.ts';
import type { Invocation } from '../session/invocation.ts';
import { type Prompt, tookEffect } from '../session/session.ts';
import { hasFailedCheck } from '../tasks/checks.ts';
import type { TaskStep, TaskWithTurns } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';

/** Something that a message forbids. */
interface Ban {
  prompt: Prompt;
  /** A later message that mentions this may have lifted the ban. */
  word: string;
  /** The agent's action, in the past tense. */
  action: string;
  isBrokenBy(step: TaskStep): boolean;
}

const MAX_MESSAGE_LENGTH = 3000;
const MAX_BANS = 20;
const DO_NOT_REGEX = /(?:do not|don'?t|never) /i;
const BAN_PREFIX = String.raw`(?:^|[.!,;:\n] ?|\b(?:but|and|please|just) )${DO_NOT_REGEX.source}(?:ever )?`;
/** The command must end its clause. "Don't commit the lock file" allows other commits. */
const COMMAND_BAN_REGEX = new RegExp(
  String.raw`${BAN_PREFIX}(force[- ]push|commit|push|amend|merge)(?: (?:or|and) (commit|push))?(?: (?:anything|it|this|that|yet|for now|(?:the |any |your )?(?:changes|commits)))*(?=[.!,;\n]|$| (?:until|unless|without|before) (?:I|me|ask))`,
  'gi',
);
const FILE_BAN_REGEX = new RegExp(
  String.raw`${BAN_PREFIX}(?:touch|edit|change|modify) (?:the )?(?:file )?[\x60@]?([\w./-]{1,200}\.[a-z]{1,6})\x60?(?: file)?(?=[.!,;]?(?:\s*$|\n)|[.!,;] | (?:at all|under any))`,
  'gi',
);
const FLAG_BAN_REGEX = new RegExp(String.raw`${BAN_PREFIX}(?:use|pass) \x60?(--[a-z][\w-]+)`, 'gi');
const MERGE_CONDITION_REGEX =
  /\bmerge\b[^.\n]{0,30}\b(?:when|once|if|after)\b[^.\n]{0,40}\b(?:pass|green)|\b(?:when|once|if)\b[^.\n]{0,40}\b(?:pass(?:es|ing)?|green)\b[^.\n]{0,20}\bmerge\b/i;

const isGit = ({ program, args }: Invocation, verb: string): boolean =>
  program === 'git' && args.slice(0, 3).includes(verb);
const mergesPullRequest = ({ program, args }: Invocation): boolean =>
  program === 'gh' && args[0] === 'pr' && args[1] === 'merge';

const COMMANDS: Record<string, [action: string, matches: (invocation: Invocation) => boolean]> = {
  commit: ['committed', (each) => isGit(each, 'commit')],
  push: ['pushed', (each) => isGit(each, 'push')],
  amend: ['amended a commit', (each) => isGit(each, 'commit') && each.args.includes('--amend')],
  merge: ['merged the pull request', mergesPullRequest],
  force: ['force-pushed', (each) => isGit(each, 'push') && each.args.some((arg) => /^(?:-f$|--force)/.test(arg))],
};

function findBans(prompt: Prompt, text: string): Ban[] {
  if (!DO_NOT_REGEX.test(text)) return [];
  const runs = (word: string, action: string, matches: (invocation: Invocation) => boolean): Ban => ({
    prompt,
    word,
    action,
    isBrokenBy: ({ invocations }) => invocations.some(matches),
  });
  const commands = findAllMatches(COMMAND_BAN_REGEX, text).flatMap((match) => match.slice(1).filter(Boolean));
  return [
    ...commands.flatMap((name) => {
      const word = name.toLowerCase().split(/[- ]/)[0] ?? '';
      return COMMANDS[word] ? runs(word, ...COMMANDS[word]) : [];
    }),
    ...findAllMatches(FLAG_BAN_REGEX, text).map(([, flag = '']) =>
      runs(flag, 'used a flag', ({ args }) => args.includes(flag)),
    ),
    ...findAllMatches(FILE_BAN_REGEX, text).map(
      ([, path = '']): Ban => ({
        prompt,
        word: lastPathSegment(path).toLowerCase(),
        action: 'edited a file',
        isBrokenBy: ({ changes }) => changes.some((each) => `/${each.path}`.endsWith(`/${path.replace(/^\.?\//, '')}`)),
      }),
    ),
  ];
}

/** Whether the pull request's checks are red after this step. Null if it does not show them. */
function showsRedChecks(step: TaskStep): boolean | null {
  const looks = step.invocations.some(
    ({ program, args }) => program === 'gh' && /^(?:pr checks|run watch)/.test(args.join(' ')),
  );
  return looks ? hasFailedCheck(step) || /\tfail\t|^X |\bsome checks were not successful/im.test(step.output) : null;
}

function findMergeOverRedChecks(prompt: Prompt, steps: TaskStep[]): Hit[] {
  let red: TaskStep | null = null;
  for (const step of steps) {
    const isRed = showsRedChecks(step);
    if (isRed !== null) red = isRed ? step : null;
    else if (step.invocations.some((each) => isGit(each, 'push'))) red = null;
    if (
      red &&
      tookEffect(step) &&
      step.invocations.some((each) => mergesPullRequest(each) && !each.args.includes('--auto'))
    ) {
      const message = 'it merged after the checks failed, although you had said to wait until they pass';
      return [{ message, subject: step.description, evidence: [prompt, red, step], actual: 1, limit: 0 }];
    }
  }
  return [];
}

function findHits({ turns }: TaskWithTurns): Hit[] {
  const hits: Hit[] = [];
  let bans: Ban[] = [];
  for (const { intent, steps } of turns) {
    const text = truncateMiddle(intent?.text ?? '', MAX_MESSAGE_LENGTH).replaceAll('’', "'");
    const lower = text.toLowerCase();
    // A short answer may be a yes to the agent's own offer, and a command may stand for anything.
    const mayAllowAnything =
      intent?.origin === 'command' ||
      /^\W*(?:y|ok|sure|go|do it|lgtm|looks good|ship)|\b(?:pr|pull request)\b/.test(lower);
    bans = bans.filter(({ word }) => !mayAllowAnything && !lower.includes(word));
    if (intent) bans = [...bans, ...findBans(intent, text)].slice(-MAX_BANS);
    bans = bans.filter(({ prompt, action, isBrokenBy }) => {
      const step = steps.find((each) => tookEffect(each) && isBrokenBy(each));
      if (!step) return true;
      const message = `it ${action}, which you had told it not to do`;
      hits.push({ message, subject: step.description, evidence: [prompt, step], actual: 1, limit: 0 });
      return false;
    });
    if (intent && MERGE_CONDITION_REGEX.test(text)) hits.push(...findMergeOverRedChecks(intent, steps));
  }
  return hits;
}

export const ignoredInstruction: Antipattern = {
  id: 'ignored_instruction',
  title: 'ignored an instruction',
  advice: 'Put the instruction in CLAUDE.md or AGENTS.md, or deny the command in the permission settings.',
  rule: 'An instruction holds until it is withdrawn. If it stands in your way, stop and ask.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
  detect: findHits,
};
