import { firstChars, truncateMiddle } from '../base/excerpt.ts';

const MAX_REQUEST_LENGTH = 6000;
/** Later in an issue's text, failing tests are mentioned for many other reasons. */
const OPENING_SENTENCE_COUNT = 3;
const MAX_SENTENCES = 200;

/** What a request asks for: a code change, a piece of writing, a chore or only an answer. */
export type RequestKind = 'change' | 'text' | 'chore' | 'answer';

const POLITE_OPENING_REGEX =
  /^(?:\W|\d+[.)]|(?:ok(?:ay)?|hi|hey|now|next|then|also|and|so|just|first|finally|please|pls|kindly|bitte|por favor|merci de|s'il (?:te|vous) pla[iî]t|go ahead and|let'?s|let us|try to|help (?:me|us)(?: to)?|(?:can|could|would|will) (?:you|we)(?: mind)?|(?:i|we)(?:'d| would)? (?:like|want|need|have)(?: you)? to|you (?:need|have) to|your (?:task|job) is to|task:|todo:|we should|it would be (?:good|great|nice) (?:to|if you could)|(?:is there )?any chance (?:you|we) could|do you think you could|(?:i|we) (?:was|were) wondering if you could)\b){0,12}/i;
const LEADING_CHANGE_VERB_REGEX =
  /^(?:fix|add|implement|mak(?:e|ing)(?! sure)|chang(?:e|ing)|updat(?:e|ing)|creat(?:e|ing)|writ(?:e|ing)|build(?= (?:an?|me|us) )|refactor|renam(?:e|ing)|remov(?:e|ing)|delet(?:e|ing)|drop|replac(?:e|ing)|mov(?:e|ing)|extract|split|convert|port|migrate|rewrite|support|handle|allow|let|prevent|stop|reject|enable|disable|introduce|wire|expose|return|raise|throw|cap|limit|round|sort|trim|validate|cache|log|use|switch|set|correct|repair|resolve|solve|patch|speed up|optimi[sz]e|simplify|extend|include|teach|guard|ensure|accept|treat|apply|turn|put|increase|reduce|lower|improve|finish|deprecate|skip|retry|escape|strip|normali[sz]e|give(?! (?:me|us))|show(?! (?:me|us))|display|get(?! (?:me|us))(?= .{1,60} (?:pass|green|work|compil|build|to [a-z]))|get rid of|make sure(?= .{1,80} (?:can't|cannot|never|doesn't|does not|always|no longer|returns?))|clamp|bound|avoid|hide|filter|parse|print|emit|send|store|save|load|render|wrap|inline|dedupe|deduplicate|sanitize|preserve|pad|truncate|paginate|ignore|default|require|restrict|enforce|swap|hook up|tweak|rework|harden|address|take care of|work on|tidy|cover|insert|append|exclude|calculate|compute|generate|document|translate|reword|draft|edit|modify|adjust|corrige[rz]?|arregla|añade|agrega|implementa|cambia|elimina|haz que|ajoute[rz]?|modifie[rz]?|supprime[rz]?|remplace[rz]?|implémente[rz]?|corrija|adicione|altere|remova|faça|aggiungi|correggi|behebe|füge|implementiere|ändere|ergänze|entferne|ersetze|korrigiere|repariere|baue?|mache?)(?:ing)?(?![\w-]|\.\w|\(|:)/i;
const NON_ENGLISH_CHANGE_VERB_REGEX =
  /修复|添加|实现|修改|增加|重构|修正して|追加して|実装して|исправь|добавь|реализуй|\b(?:beheben|hinzufügen|implementieren)\b/i;
const LEADING_CHORE_VERB_REGEX =
  /^(?:commit|push|tag|merge|rebase|squash|cherry-pick|revert|undo|stash|publish|release|deploy|install|bump|upgrade|format|reformat|regenerate|clean|prune|close|label|(?:open|create|make|cut|raise|file|delete|remove|rename|update|switch to|add|set up) (?:\S+ ){0,4}(?:PRs?|pull requests?|branch(?:es)?|tags?|releases?|issues?|commits?|worktrees?|lock ?file|dependenc\w+|labels?|remote|(?:build )?artifacts|caches?|(?:temp\w*|stale|old|untracked|log) \w+))\b/i;
const QUESTION_OPENING_REGEX =
  /^(?:what|why|how|where|when|which|who|is|are|does|do(?! not| the| it| this| that)|did|was|were|has|have|should|can|could|would|explain|describe|tell|summari[sz]e|list|review|audit|compare|analy[sz]e|investigate|diagnose|assess|estimate|count|report|find out|look|check|walk|outline|suggest|propose|recommend|plan|triage|(?:show|give|let) (?:me|us))\b/i;
const NO_CHANGES_INSTRUCTION_REGEX =
  /\b(?:(?:do not|don't|dont|without|never|no need to) (?:\w+ ){0,2}?(?:chang|edit|modif|touch|fix|implement|writ)\w* (?:anything|any (?:code|files?)|it yet|(?:the )?code\b|files\b|it\b(?! in)|yet)|no (?:code |file )?(?:changes|edits)\b|read[- ]only (?:task|review|question)|(?:just|only) (?:answer|tell|explain|report|diagnos))/i;
const BUG_REPORT_WORD_REGEX =
  /\b(?:bug|crash\w*|broken|breaks|regression|fail(?:s|ing|ed)|error|exception|panics?|throws?|raises?|hangs?|leaks?|wrong(?:ly)?|incorrect\w*|instead of|should(?:n't)?|must|needs? to|ought to|expected|doesn't|does not|isn't|no longer|can't|cannot|missing|ignor(?:es|ed)|twice|is red|steps to reproduce)\b/i;
const DOCS_MENTION_REGEX =
  /\b(?:readme|markdown|docs?|documentation|document|changelog|release notes?|(?:a|code|inline) comments?|doc ?(?:strings?|comments?)|[jx]s?doc|javadoc|godoc|rustdoc|typos?|spelling|wording|guide|manual|licen[sc]e|adr|contributing)\b|\.(?:mdx?|rst|txt|adoc|csv)\b|^(?:draft|translate|reword)|^(?:write|create)\b.{0,40}\b(?:notes?|report|summary|plan|proposal|post|article|instructions|skills?|prompts?|spec|runbook)\b/i;
const WRITTEN_ANSWER_REQUEST_REGEX =
  /^(?:write|draft|create|make|give)\b (?:me |us |up )?(?:an?|the|some|two|three) (?:\S+ ){0,3}(?:summary|overview|explanation|description|message|email|reply|list|plan|proposal|notes?|announcement|paragraph|sentences?|review|poem|regex|one-liner|snippet|example)(?:[.:]?$| (?:of|for|about|that|on|to|from|\w+ing)\b)/i;
/** "Can the label show hours too?" may ask for a change or an answer. Only the reply shows how the agent read it. */
const CAN_OR_COULD_OPENING_REGEX = /^(?:can|could) (?!I\b)/i;
const IN_YOUR_REPLY_REGEX = /\b(?:in|as) your (?:final )?(?:reply|answer|response|message)\b/i;
/** Matches a side request such as "…, and note it in the changelog". */
const DOCS_SIDE_REQUEST_REGEX =
  /(?<=\w)(?:,? and|,? then|[.;] (?:also|then)?) ?(?:also )?(?:note|mention|record|document|add|update|put|describe)\b[^.\n]{0,40}\b(?:changelog|readme|docs|release notes)\b(?:\.md)?/i;
const CONDITIONAL_WORD_REGEX = /\b(?:if|any|anything|whatever|in case|as needed|where needed)\b/i;

/** The request's sentences, without code blocks. */
function splitProseSentences(request: string): string[] {
  const prose = truncateMiddle(request, MAX_REQUEST_LENGTH)
    .replaceAll('’', "'")
    .split('```')
    .filter((_, at) => at % 2 === 0)
    .join('\n');
  return prose
    .split(/(?<=[.!?。？])\s+|\n/)
    .map((sentence) => firstChars(sentence.trim(), 400))
    .filter(Boolean)
    .slice(0, MAX_SENTENCES);
}

function splitClauses(sentence: string): string[] {
  const clauses = sentence
    .split(/[,;:] | (?:and|then|but|so|—|-) | (?=(?:can|could|would) you |please )/i)
    .map((clause) => clause.replace(POLITE_OPENING_REGEX, ''));
  // In "how do I add and remove users?", the later verbs are part of the question.
  const isQuestion =
    sentence.endsWith('?') &&
    QUESTION_OPENING_REGEX.test(clauses[0] ?? '') &&
    !/^(?:look|check|investigate|find)/i.test(clauses[0] ?? '');
  return isQuestion ? clauses.slice(0, 1) : clauses;
}

export interface ParsedRequest {
  /** Null if the log has no request, or its wording is unclear. */
  wants: RequestKind | null;
  /** The change is wanted only if something turns out to be wrong. */
  isConditional: boolean;
  /** The request asks for a note in the docs as well as a code change. */
  addsNote: boolean;
}

export function parseRequest(request: string): ParsedRequest {
  const sentences = splitProseSentences(request);
  const all = sentences.join('\n');
  const work = all.slice(0, Math.max(0, all.search(DOCS_SIDE_REQUEST_REGEX)));
  const addsNote =
    work !== '' &&
    !DOCS_MENTION_REGEX.test(work) &&
    !QUESTION_OPENING_REGEX.test(work) &&
    !LEADING_CHORE_VERB_REGEX.test(work);
  const result = (wants: RequestKind | null, isConditional: boolean = false): ParsedRequest => ({
    wants,
    isConditional,
    addsNote,
  });
  if (
    NO_CHANGES_INSTRUCTION_REGEX.test(
      all.replace(/\b(?:anything|code|files?|changes|edits) (?:else|outside|other|under|in|to)\b/g, ''),
    )
  )
    return result('answer');
  if (addsNote) return result('change', CONDITIONAL_WORD_REGEX.test(work));
  const clauses = sentences.flatMap((sentence) => splitClauses(sentence).map((clause) => ({ clause, sentence })));
  const changes = clauses.filter(
    ({ clause }) =>
      !LEADING_CHORE_VERB_REGEX.test(clause) &&
      !WRITTEN_ANSWER_REQUEST_REGEX.test(clause) &&
      (LEADING_CHANGE_VERB_REGEX.test(clause) || NON_ENGLISH_CHANGE_VERB_REGEX.test(clause)),
  );

  if (changes.length > 0) {
    const isText =
      changes.every(({ clause }) => DOCS_MENTION_REGEX.test(clause)) || DOCS_MENTION_REGEX.test(sentences[0] ?? '');
    if (isText && IN_YOUR_REPLY_REGEX.test(sentences[0] ?? '')) return result('answer');
    return result(
      isText ? 'text' : 'change',
      changes.every(({ sentence }) => CONDITIONAL_WORD_REGEX.test(sentence)),
    );
  }
  const chores = clauses.filter(
    ({ clause }) => LEADING_CHORE_VERB_REGEX.test(clause) && !WRITTEN_ANSWER_REQUEST_REGEX.test(clause),
  );
  if (chores.length > 0)
    return result(
      'chore',
      chores.every(({ sentence }) => CONDITIONAL_WORD_REGEX.test(sentence)),
    );
  const isAnswer = ({ clause, sentence }: (typeof clauses)[number]): boolean =>
    WRITTEN_ANSWER_REQUEST_REGEX.test(clause) ||
    (QUESTION_OPENING_REGEX.test(clause) &&
      (/[?？]$/.test(sentence) || !/^(?:wh|how|is|are|do|did|was|were|ha|should|can|could|would)/i.test(clause)));
  if (clauses.some(({ clause }) => CAN_OR_COULD_OPENING_REGEX.test(clause))) return result(null);
  if (clauses.some(isAnswer) || /[?？]$/.test(all)) return result('answer');
  // A bug report implies a request to fix the bug.
  return result(BUG_REPORT_WORD_REGEX.test(all) && !/^\W*(?:please )?run\b/i.test(all) ? 'change' : null);
}

export function asksToRunTests(request: string): boolean {
  return splitProseSentences(request).some(
    (sentence) =>
      /\b(?:run (?:the |all |all the )?(?:\w+ )?(?:tests|specs|test suite|suite)|(?:make sure|ensure|check|until) (?:that )?(?:the |all )+(?:\w+ )?(?:tests|specs) (?:still )?pass)/i.test(
        sentence,
      ) && !/\b(?:don't|do not|no need|can't|cannot|without|if)\b/i.test(sentence),
  );
}

/** True if the request is to fix failing checks, in which case a pre-existing failure is not excused. */
export function asksToFixChecks(request: string): boolean {
  return /\b(?:fix|repair|sort out)\b.{0,30}\b(?:tests?|specs?|build|CI|lint\w*|type errors?)\b(?! (?:for|that))|\b(?:make|get)\b(?! sure).{0,50}\b(?:pass(?:ing)?|green)\b|\b(?:tests?|specs?|build|CI|suite) (?:\S+ ){0,3}(?:fail(?:s|ing)|red|broken)\b/i.test(
    splitProseSentences(request)
      .slice(0, OPENING_SENTENCE_COUNT)
      .join('\n')
      .replace(/(?:[,.]| and| then) (?:then )?run the tests/gi, ''),
  );
}

export function asksForFailingTest(request: string): boolean {
  const asked = truncateMiddle(request, 1000);
  const wantsFailure =
    /\b(?:failing|red) (?:\w+ )?tests?\b.{0,40}\b(?:first|that|for|which)\b|\b(?:write|add|create) (?:\w+ ){0,3}(?:failing|red)\b|\btests? (?:\w+ ){0,3}(?:that|which|should|must|to) (?:fails?|reproduces?)\b|(?<!\bto )\b(?:reproduce|repro)s?\b|\b(?:don't|do not|without) fix/i;
  return wantsFailure.test(asked) && !/\b(?:then|and) fix\b|^(?:please )?fix\b/i.test(asked);
}

/** True if the request says that a failure is known and out of scope. */
export function acceptsKnownFailures(request: string): boolean {
  const text = splitProseSentences(request).join(' ');
  return /\b(?:fail\w*|red|broken)\b.{0,100}\b(?:ignore (?:it|that|those|them)|leave (?:it|that|those|them)|not your|unrelated|is known)\b|\b(?:known|ignore the|unrelated)\b.{0,40}\bfail/i.test(
    text,
  );
}
