import type { FailureKind, RulesFileSection } from './kinds.ts';

/** A lesson that many users teach, in wordings too varied to group by similarity. */
export interface CommonLesson {
  /** Never change an id: pattern ids are derived from it. */
  id: string;
  title: string;
  /**
   * Set only if it is right for at least 60% of five or more labelled complaints. Check with `npm run eval:lessons`.
   */
  kind?: FailureKind;
  section: RulesFileSection;
  rule: string;
  /** Regex sources that match in any message. `~` stands for up to three words. */
  phrases: string[];
  /** Regex sources that match only in a complaint. */
  complaintPhrases?: string[];
  /** Example instructions. An instruction that is similar to one of them also teaches this lesson. */
  exemplars: string[];
  /** A command pattern that always violates the lesson. */
  forbiddenCommand?: string;
}

/** Matches "don't", "never" and the like. The lookbehind excludes "I don't", which is not an instruction. */
const DONT_REGEX_SOURCE =
  "(?:(?<!\\b(?:I|they|it|that|which|can|will|would|if you|if we) )(?:do not|don't|dont|never|stop|not to|no need to|quit|shouldn't|should not))";
const WHY_YOU_REGEX_SOURCE = "(?:why (?:did|do|are|would) (?:you|we)|why'd you|you keep)";
const NOT_ASKED_REGEX_SOURCE =
  "(?:I (?:didn't|did not|never) (?:ask|tell|say|want)|who (?:told|asked) you|nobody (?:asked|told))";
const CHECK_NAME_REGEX_SOURCE =
  '(?:tests?|specs?|lint|linter|linting|build|ci|pipeline|type ?checks?|type ?checker|checks|tsc|mypy|clippy|eslint|ruff|pytest|pre-commit)';

export const RUN_CHECKS_LESSON_ID = 'run-checks';

export const COMMON_LESSONS: CommonLesson[] = [
  {
    id: RUN_CHECKS_LESSON_ID,
    title: 'Run the checks before saying done',
    kind: 'failing-checks',
    section: 'testing',
    rule: 'Before you say that work is done, run the tests, the linter and the build, and fix what fails.',
    phrases: [
      `(?<!(?:not|don't|never|stop) )run ~${CHECK_NAME_REGEX_SOURCE} ~before (?:you )?(?:say|tell|claim|report|finish|declar|call|hand|commit|push)\\w*`,
      `you (?:didn't|did not|never|forgot to|haven't) (?:even )?r[ua]n ~${CHECK_NAME_REGEX_SOURCE}`,
      `(?:always|remember to|don't forget to) run ~${CHECK_NAME_REGEX_SOURCE}`,
      `without running ~${CHECK_NAME_REGEX_SOURCE}`,
      "(?<!(?:not|don't|never|stop) )run `?~(?:test|check|lint|verify)\\S* ~before (?:you )?(?:say|tell|finish|commit|push)\\w*",
    ],
    complaintPhrases: [
      `${CHECK_NAME_REGEX_SOURCE} (?:(?:is|are|run|job|step|now|also) ){0,2}(?:fail\\w*|broken|red|not passing|errors?)`,
      `(?:failing|broke the|failed) ${CHECK_NAME_REGEX_SOURCE}`,
      "(?:doesn't|does not|won't|fails to|no longer) (?:compile|build|type ?check)s?",
      '(?:type|typescript|ts|compile|compilation|compiler) (?:errors?|issues|warnings)',
      `did you (?:even |actually )?run ~${CHECK_NAME_REGEX_SOURCE}`,
      '(?:errors?|fail\\w*) (?:on|in|at) (?:the )?(?:ci|(?:github|gh) actions)|\\w*(?:test_|test[a-z])\\w+ (?:is )?fail\\w+',
      '(?:类型|编译|构建|测试|单测).{0,6}(?:报错|错误|失败|不通过|没通过)',
      '(?:テスト|ビルド|コンパイル|型).{0,4}(?:エラー|失敗|落ち|通らな)',
    ],
    exemplars: ['Run the tests before you finish', 'Make sure lint and tests pass before you stop'],
  },
  {
    id: 'reuse-code',
    title: 'Reuse existing code; do not duplicate it',
    kind: 'no-reuse',
    section: 'code',
    rule: 'Before you write a function, type or constant, search for one that exists and reuse it. Never copy logic to a second place.',
    phrases: [
      "(?:not|n't|isn't|be|more|very|so|keep it|stay) (?:\\w+ )?dry(?![ -]run)",
      '(?:duplicat|repeat|cop[yi])\\w* (?:the |of |this |that )?(?:same |existing )?(?:code|logic|function|helper|implementation)s?',
      '(?:code|logic) (?:\\w+ ){0,2}(?:duplicat\\w+|copied|repeated)',
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) ~(?:duplicat\\w+|re-?invent\\w*|re-?implement\\w*|copy ?[-/&]? ?past\\w+)`,
      'we already have ~(?:helper|function|util\\w*|method|component|class|hook|module|type|constant)s?',
      "there(?: is|'s) already ~(?:helper|function|util\\w*|method|component|class|hook|module)s?",
      '(?:re-?use|use) (?:the|our) existing ~(?:helper|function|util\\w*|method|component|class|hook|code|logic)s?',
      '重复的?(?:代码|逻辑)|重复造轮子|复用(?:现有|已有)',
    ],
    complaintPhrases: [
      '(?<!(?:no|not) )(?:duplicates the|duplication|single source of truth|reinvent\\w*)',
      '(?:this|that|it|same \\w+) in (?:two|2|three|3|both|multiple|several) places',
      '(?:does|do|have|has) (?:that|this|it) already|already (?:does|do) (?:that|this)',
      "(?:why not|can't we|couldn't we|why didn't you|should) (?:just )?re-?use",
      '(?:we|I) (?:already (?:have|built|wrote|implemented|made)|have ~already)',
      'use (?:the|our) (?:existing \\S+|\\S+ (?:function|helper|component|method|util\\w*) instead)',
    ],
    exemplars: ['Reuse the helper we have instead of writing a new one', 'Check for an existing implementation first'],
  },
  {
    id: 'answer-first',
    title: 'Answer or propose before changing anything',
    section: 'workflow',
    rule: 'When I ask a question, or for a review or a plan, answer it and change no files until I say so.',
    phrases: [
      `${DONT_REGEX_SOURCE} (?:change|changing|edit|modify|fix|implement|write|touch|code|do) (?:anything|(?:any )?code|any (?:files?|changes))(?! (?:else|in|outside|other|that|under|unrelated|comments?))`,
      `${DONT_REGEX_SOURCE} (?:change|edit|modify|implement|write|fix|start|code)\\w* ~yet`,
      `${DONT_REGEX_SOURCE} make (?:any )?(?:code )?(?:changes|edits)(?! (?:to|in|outside))`,
      'without (?:making|doing) (?:any )?(?:code )?changes|without (?:changing|editing|modifying) (?:anything|any code)|no (?:code )?(?:changes|edits) yet',
      'I (?:was )?(?:just|only) ask(?:ed|ing)|I (?:asked|had) (?:you )?(?:a|the) question|(?:that|it) was (?:just |only )?a question',
      '(?:ask|check with|consult) me (?:first|before)|you (?:are to|should|must|need to) ask me|wait for my (?:approval|go|ok|confirmation)',
      '先(?:不要|别)(?:修改|改|写|动)|不要(?:修改|改|写)(?:任何)?代码|まだ(?:実装|修正|変更)しないで',
    ],
    complaintPhrases: [
      'just (?:need to )?(?:tell me|answer|explain)|tell me first',
      `${NOT_ASKED_REGEX_SOURCE} (?:you )?to (?:implement|start|code|fix)`,
    ],
    exemplars: ['Discuss the approach with me before implementing', 'Show me the plan before you edit'],
  },
  {
    id: 'stay-in-scope',
    title: 'Change only what was asked for',
    section: 'workflow',
    rule: 'Change only what I asked for. Mention anything else that you would change, and leave it alone.',
    phrases: [
      `${DONT_REGEX_SOURCE} (?:do|change|changing|touch|touching|modify|modifying|edit|editing|refactor|refactoring|reformat\\w*) (?:anything else|(?:any )?(?:other|unrelated) \\w+)`,
      '(?:only|just) (?:change|do|touch|modify) what I (?:ask|said|told)\\w*',
      `${NOT_ASKED_REGEX_SOURCE} (?:you )?(?:for (?:that|this|any|a)|to (?:change|touch|add|remove|delete|refactor|rename|rewrite|modify))`,
      '不要(?:修改|改动|改|动)(?:其他|其它|别的|无关)|我没让你|勝手に',
    ],
    complaintPhrases: [
      'unrelated (?:changes|files|code|edits)|scope creep',
      'I (?:only|just) (?:asked|wanted|told) you to',
    ],
    exemplars: ['Leave the rest of the code untouched', 'Keep the diff limited to the request'],
  },
  {
    id: 'keep-existing',
    title: 'Do not remove what is there',
    section: 'workflow',
    rule: 'Keep existing features, code and comments when you edit. Ask before you remove any.',
    phrases: [
      `${WHY_YOU_REGEX_SOURCE} (?:remov|delet|dropp?)(?:e|ing)?(?! ~tests?)`,
      '为什么(?:要)?(?:删|把.{1,20}删)|你把.{1,20}删',
    ],
    complaintPhrases: ["you(?: have|'ve| just| also)? (?:removed|deleted|dropped|wiped)(?! ~tests?)"],
    exemplars: ['Do not remove existing functionality', 'Preserve the existing features'],
  },
  {
    id: 'no-regressions',
    title: 'Do not break what works',
    kind: 'broke',
    section: 'testing',
    rule: 'Before you change shared code, find what else uses it. Afterwards, check that all of that still works.',
    phrases: [`${DONT_REGEX_SOURCE} break\\w* (?:anything|existing|other|what|things)`],
    complaintPhrases: [
      `(?:you|we|that|this|change|fix)(?:'ve| have| has)? (?:just |also |seems to have )?(?:broke|destroyed|messed up|broken(?<=(?:ve|has) broken))(?! ~${CHECK_NAME_REGEX_SOURCE})`,
      'used to work|(?:worked|was working) (?:fine )?before|(?:a|another) regression',
      '(?:改|搞|弄)坏了|之前(?:是好的|还是好的|是正常的)|デグレ',
    ],
    exemplars: [],
  },
  {
    id: 'small-steps',
    title: 'Work in small steps',
    section: 'workflow',
    rule: 'Make one change at a time, and check it before the next.',
    phrases: ['too many changes at once|one (?:change|step|thing) at a time'],
    complaintPhrases: ['step by step|one by one|(?:small|smaller|baby) steps|一步一步'],
    exemplars: [],
  },
  {
    id: 'every-item',
    title: 'Do every part of the request',
    section: 'workflow',
    rule: 'Before you reply, go through my request item by item. Do each one, or say which you left and why.',
    phrases: [
      "you (?:didn't|did not|haven't|have not) (?:do|done|finish\\w*|complet\\w+|address\\w*|implement\\w*) (?:everything|all)",
      "you (?:didn't|did not|haven't|have not) follow\\w* (?:my|the) instructions?",
      'you (?:missed|skipped|ignored|forgot) (?:the )?(?:second|third|last|other|rest|half|part|item|point|step)',
    ],
    complaintPhrases: ['you only (?:did|fixed|changed|updated|implemented|moved|added)'],
    exemplars: [],
  },
  {
    id: 'every-usage',
    title: 'Apply a change everywhere it belongs',
    section: 'workflow',
    rule: 'When you rename or change something, search for every use of it, in tests, docs and help text too, and update them all.',
    phrases: [
      '(?:you|we) (?:missed|forgot) (?:one|a few|some|several|a couple|the other|another|a spot|a place)',
      '(?:any|for|the) (?:remaining|leftover) ~(?:usages?|references?|occurrences?|call ?sites?)',
    ],
    complaintPhrases: [
      '(?:all|every|other) (?:the |of the |other )?(?:usages?|references?|occurrences?|call ?sites?|callers?)|(?:all|every) (?:the |other )*places?',
      'still (?:uses?|using|says|references?|mentions?|refers to|has|have|imports?|calls?) the (?:old|removed|previous)',
      'I also meant',
      '也要改|也需要(?:修改|改)|漏了|所有.{0,30}引用|修正漏れ',
    ],
    exemplars: ['Update all callers when you rename', 'Grep for the old name everywhere'],
  },
  {
    id: 'keep-simple',
    title: 'Build the simplest thing that works',
    section: 'code',
    rule: 'Write the simplest code that meets the request. Add no options, layers or abstractions that I did not ask for.',
    phrases: [
      'over-? ?(?:engineer|complicat)\\w*|yagni',
      '(?:too|overly|needlessly|unnecessarily) (?:complex|complicated|convoluted|elaborate)',
      'keep (?:it|this|things) (?:\\w+ )?simple',
      '太复杂|过度设计|複雑すぎ',
    ],
    complaintPhrases: [
      'overkill|simplify|as simpl[ey] as possible',
      '(?:unnecessary|needless|extra) (?:abstraction|complexity|layer|wrapper|indirection)s?',
    ],
    exemplars: ['Do not add abstractions we do not need'],
  },
  {
    id: 'no-extra-files',
    title: 'Do not create needless files',
    section: 'code',
    rule: 'Put new code in the file where it belongs. Create no extra files, scripts or summary documents unless I ask.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:creat|generat|mak|add|writ)(?:e|ing)? (?:a |any |more |another |so many )?(?:new|separate|extra|additional|summary|markdown|md|\\.md) (?:\\w+ )?(?:files?|documents?|docs)`,
      "(?:doesn't|don't|not|no) need (?:for )?(?:its own|their own|a separate|a new|another) file",
      '不要(?:创建|新建|生成).{0,6}(?:文件|文档)',
    ],
    complaintPhrases: ["file (?:should not be|isn't|is not) (?:needed|necessary)"],
    exemplars: ['Edit the existing file instead of creating a copy'],
  },
  {
    id: 'no-fallbacks',
    title: 'No silent fallbacks',
    section: 'code',
    rule: 'Let errors show. Add no fallback or catch that hides a failure unless I ask for one.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|don't want|don't need) ~(?:fall ?backs?|swallow\\w*)`,
      '(?<!(?:is|has|have|s|with) )no (?:more |silent )?fall ?backs?|fail (?:fast|loud\\w*)',
      '不要.{0,4}(?:兜底|降级)',
    ],
    complaintPhrases: ['swallow\\w* ~(?:errors?|exceptions?)', '(?:remove|drop) ~fall ?backs?'],
    exemplars: ['Do not silently ignore errors', 'Do not hide exceptions'],
  },
  {
    id: 'no-compatibility',
    title: 'No backward-compatibility code',
    section: 'code',
    rule: 'Replace old code outright. Keep no shims, aliases or legacy paths for backward compatibility unless I ask.',
    phrases: [
      "(?:no|don't (?:need|want|care|keep|add|worry)|do not (?:need|want|care|keep|add|worry)|no need|without|remove|drop) ~(?:backwards?[ -]?compat\\w*|legacy (?:support|code|paths?))",
      '不(?:需要|用|要)(?:考虑)?(?:向后|向下)?兼容|後方互換.{0,4}(?:不要|いらな)',
    ],
    exemplars: ['Do not leave compatibility shims'],
  },
  {
    id: 'root-cause',
    title: 'Fix the cause, not the symptom',
    section: 'code',
    rule: 'Find the cause of a problem and fix it there. No workarounds or special cases that only hide it.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|no|don't want) (?:\\w+ ){0,2}(?:workarounds?|hacks?|band-? ?aids?)`,
      'not (?:just )?the symptoms?',
      '治标不治本',
    ],
    complaintPhrases: [
      "hacky|band-? ?aid|(?:is|that's|like|just) a (?:\\w+ )?(?:hack|workaround)|paper\\w* over",
      'fix the (?:root|real|actual|underlying) (?:cause|problem|issue)',
    ],
    exemplars: ['Fix it properly instead of working around it'],
  },
  {
    id: 'no-hard-coding',
    title: 'Do not hard-code values',
    section: 'code',
    rule: 'Do not hard-code values. Take them from configuration, a named constant or the real data.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no|avoid|don't want|instead of|rather than|not be|why is) (?:\\w+ ){0,2}(?:hard-? ?cod\\w+|magic (?:numbers?|strings?))`,
      '(?:不要|别|不能).{0,3}(?:写死|硬编码)',
    ],
    complaintPhrases: ['you (?:\\w+ )?hard-? ?coded'],
    exemplars: ['Do not hardcode the values'],
  },
  {
    id: 'no-placeholders',
    title: 'No placeholders or made-up data',
    section: 'code',
    rule: 'Write the real implementation. Leave no stubs, placeholders or made-up data, and say so if you cannot.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no|don't want) (?:\\w+ ){0,2}(?:(?:mock|fake|dummy|placeholder) (?:data|values|implementations?|code)|placeholders|stubs)`,
    ],
    exemplars: ['Do not leave TODO stubs'],
  },
  {
    id: 'no-mocks',
    title: 'Use the real thing, not mocks',
    section: 'testing',
    rule: 'Use real services and data rather than mocks. Ask before you mock anything.',
    phrases: [`(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no|avoid|instead of) (?:\\w+ ){0,3}mock(?:s|ing|ed)?`],
    exemplars: [],
  },
  {
    id: 'no-suppressing',
    title: 'Do not silence checks to make them pass',
    section: 'testing',
    rule: 'When a test or lint rule fails, fix the code. Never skip, delete, weaken or suppress the check to make it pass.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:just )?(?:skip|disabl|suppress|silenc|weaken|comment)\\w* ~(?:tests?|lint\\w*|rules?|warnings?|assertions?)`,
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no) ~@?(?:eslint-disable|ts-ignore|ts-expect-error|nolint|noqa|type: ignore)`,
      `${DONT_REGEX_SOURCE} (?:chang|modify|edit|delet|remov)\\w* ~tests? ~(?:pass|green)`,
    ],
    complaintPhrases: ['you (?:just )?(?:skipped|disabled|deleted|commented out) ~tests?'],
    exemplars: ['Fix the code, not the test'],
  },
  {
    id: 'real-tests',
    title: 'Tests must check real behaviour',
    kind: 'weak-tests',
    section: 'testing',
    rule: 'Write only tests that check real behaviour and would fail if it broke. No trivial or redundant tests.',
    phrases: [
      "tests? (?:\\w+ )?(?:isn't|aren't|doesn't|don't|is not|are not|does not|do not|not) (?:really |actually |even )?(?:test|check|assert|verify|prov|exercis)\\w*",
      'tests? (?:is|are) (?:just|only) (?:testing|checking)|tests? ~(?:asserts?|tests?|proves?) nothing',
      '(?:useless|pointless|trivial|meaningless|tautological|low[ -]value|redundant|not (?:so |very )?useful) (?:\\w+ )?\\w*tests?',
      'tests? (?:is|are|seems?) (?:\\w+ )?(?:useless|pointless|trivial|meaningless|tautological|redundant)',
    ],
    complaintPhrases: [
      '(?:how|why) (?:did|do|does|could|can) ~tests? (?:even |still )?pass',
      '(?:stronger|weak) assertions?|tests? should (?:have )?(?:fail|caught)\\w*',
    ],
    exemplars: ['Test behaviour, not implementation details'],
  },
  {
    id: 'add-tests',
    title: 'Add tests with each change',
    section: 'testing',
    rule: 'Add or update tests with every change of behaviour, without being asked.',
    phrases: [
      "(?:you|we) (?:didn't|did not|haven't|forgot to) (?:add|writ|updat)\\w* ~tests?",
      "where(?: are|'s| is) the tests?|you forgot (?:the |about )?tests|(?:always|don't forget to|remember to) (?:add|write) ~tests?",
    ],
    complaintPhrases: [
      '(?:what|how) about (?:the )?tests|no tests? (?:for|were|was)|missing tests|^\\W*(?:\\w+\\W+)?the tests\\?',
    ],
    exemplars: ['Every change needs a test'],
  },
  {
    id: 'verify-yourself',
    title: 'Try it yourself before saying it works',
    section: 'testing',
    rule: 'Run what you changed and see it work before you say that it does. Do not ask me to test what you can test.',
    phrases: [
      '(?:test|verify|check|run|try|do) (?:it |this |that |them )?(?:by )?yourself',
      'did you (?:even|actually) (?:test|try|verify|check)',
      `${DONT_REGEX_SOURCE} (?:say|tell|claim)\\w* ~(?:fixed|done|works|working) ~(?:without|unless|until|before|when)`,
      '(?:test|verify) ~before (?:you )?(?:say|tell|claim)\\w*',
      '你自己(?:测试|运行|验证)',
    ],
    complaintPhrases: [
      'you (?:said|claimed|told me) ~(?:fixed|worked|works|done)',
      'did you (?:test|verify) (?:it|this|that)',
    ],
    exemplars: ['Verify the fix before reporting back'],
  },
  {
    id: 'no-guessing',
    title: 'Look it up; do not guess',
    section: 'workflow',
    rule: 'Do not guess. Read the code or the documentation before you state how something works, and say what you have not checked.',
    phrases: [
      `${DONT_REGEX_SOURCE} (?:just )?(?:guess|assum(?=\\w*(?:\\W*$|[,;]| (?:any)?things?))|speculat|invent|mak\\w+ (?:things up|stuff up|it up|assumptions))\\w*`,
      "you(?:'re| are)? (?:just )?(?:guessing|hallucinat\\w+|making (?:things|stuff|this|that|it) up|made (?:that|this|it) up)|no guessing",
      '不要(?:瞎|乱)?(?:猜|编)|别(?:瞎|乱)?猜|推測(?:で|しない)',
    ],
    complaintPhrases: [
      '(?:read|check|look at|consult) the ?(?:\\S+ )?(?:docs|documentation)|search the @?web|hall?ucination',
      "(?:haven't|didn't) (?:done|do) (?:enough|any|your) research",
    ],
    exemplars: ['Check the source instead of assuming'],
  },
  {
    id: 'follow-conventions',
    title: 'Follow the patterns in the codebase',
    section: 'code',
    rule: 'Before you write something, look at how the project does the like elsewhere, and do it the same way.',
    phrases: [
      "(?:follow|match|stick to|stick with|respect) (?:the |our )?(?:existing|established|project|repo|codebase)(?:'s)? (?:\\w+ )?(?:patterns?|conventions?|style)",
    ],
    complaintPhrases: [
      "(?:same|like|how|the way) (?:way |pattern |as )*(?:we do|we did|it is done|it's done|the other \\w+ do|the others|everywhere else|the rest of the)",
      '(?:inconsistent|consistent) with (?:the )?(?:rest|other|existing)|our conventions?',
      '参考.{0,30}(?:写法|实现|处理|怎么写)|保持一致',
    ],
    exemplars: ['Match the style of the surrounding code'],
  },
  {
    id: 'read-the-rules',
    title: 'Follow the rules file',
    section: 'workflow',
    rule: 'Before you finish, check your changes against the rules in this file.',
    phrases: [
      "(?:don't|didn't|did) you (?:even )?(?:read|follow|see) ~@?(?:claude|agents|gemini)\\.md",
      "(?:ignor\\w+|violat\\w+|against|not following|right there in|it's in|says so in) ~@?(?:claude|agents|gemini)\\.md",
    ],
    complaintPhrases: ['(?:claude|agents|gemini)\\.md (?:says|clearly|tells)'],
    exemplars: [],
  },
  {
    id: 'keep-to-plan',
    title: 'Keep to what was agreed',
    kind: 'ignored-rule',
    section: 'workflow',
    rule: 'Keep to the plan and the decisions we agreed on. If you need to depart from one, ask first.',
    phrases: [
      "I thought (?:we (?:agreed|decided|said|wanted|were \\w+ing)|(?:our|the) plan)|didn't we (?:agree|decide)",
      "stick to the plan|(?:not|n't) what we (?:agreed|decided|discussed|planned)|deviat\\w+ from the (?:plan|spec)",
    ],
    complaintPhrases: [
      'we (?:already |explicitly )(?:agreed|decided|discussed|talked about)',
      'the (?:plan|spec) (?:says|said)',
    ],
    exemplars: [],
  },
  {
    id: 'finish-the-task',
    title: 'Finish without stopping to ask',
    section: 'workflow',
    rule: 'Carry a task through to its end. Stop to ask only when you cannot go on without me.',
    phrases: [
      `why did you stop|${DONT_REGEX_SOURCE} (?:stop(?:ping)? (?:until|to ask|after|between|halfway)|ask(?:ing)? (?:me )?(?:for )?(?:permission|confirmation|to confirm|whether|if))`,
      'stop asking|(?:keep going|continue) (?:until|without (?:asking|stopping))|不要(?:停|问我)',
    ],
    exemplars: [],
  },
  {
    id: 'no-commit',
    title: 'Do not commit or push unasked',
    section: 'git',
    rule: 'Do not commit or push unless I ask you to.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:auto-?|git )?(?:commit|push)(?:t?ing)?(?: (?:or|and) (?:commit|push)(?:t?ing)?)?(?: (?:it|this|that|anything|(?:the |any |your )?changes))?(?= *(?:[.,!?;]|$)| (?:yet|until|unless|without|before|automatically|on your own|for me|I))`,
      `${NOT_ASKED_REGEX_SOURCE} (?:you )?(?:to|for a) (?:commit|push)`,
      "(?:committed|pushed) ~without (?:asking|my|permission)|(?:I'll|I will|let me) (?:do the )?(?:commit|push) (?:it )?myself",
      '(?:ask|check with) (?:me )?before (?:you )?(?:commit|push)\\w*|only (?:commit|push) (?:when|if|after) I',
      '(?:不要|别)(?:自动|自己|直接)?(?:提交|推送)|(?:コミット|プッシュ)(?:は)?しないで',
    ],
    exemplars: [],
  },
  {
    id: 'no-main',
    title: 'Work on a branch, not on main',
    section: 'git',
    rule: 'Never commit or push to the main branch. Work on a branch of its own.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|you) (?:just )?(?:commit|push)(?:t?ing|t?ed)? (?:\\w+ ){0,2}(?:to|on|into) (?:main|master)`,
    ],
    exemplars: ['Always create a feature branch first'],
  },
  {
    id: 'no-force-push',
    title: 'Do not force-push',
    section: 'git',
    rule: 'Never force-push.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no) (?:\\w+ ){0,2}\`?(?:force[ -]?push\\w*|(?:git )?push (?:--force|-f))`,
    ],
    exemplars: [],
    forbiddenCommand: 'git push*--force',
  },
  {
    id: 'no-attribution',
    title: 'No agent credit in commits',
    section: 'git',
    rule: 'Add no Co-Authored-By line or other credit to yourself in commits or pull requests.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no|remove|without|drop) (?:\\S+ ){0,4}"?(?:co-? ?author\\w*|generated (?:with|by) claude|(?:claude|ai) attribution)`,
    ],
    exemplars: [],
  },
  {
    id: 'few-comments',
    title: 'No needless code comments',
    section: 'code',
    rule: 'Write no comments that restate the code or describe your change. Comment only to give a reason that the code cannot.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:add|writ|put|leav)\\w* ~comments(?! (?:on|to|in) (?:the )?(?:pr|issue|github))`,
      '(?:too many|unnecessary|useless|obvious|redundant|excessive|pointless|needless|verbose|no more) (?:code |inline )?comments',
      '^\\W*(?:please |again,? )?no (?:code |inline )?comments|comments? (?:that|which) (?:just |only )?(?:restate|repeat|narrate|state the obvious)',
      '不要.{0,4}注释',
    ],
    exemplars: [],
  },
  {
    id: 'be-brief',
    title: 'Write briefly',
    section: 'writing',
    rule: 'Keep replies, docs and descriptions short. Say each thing once.',
    phrases: [
      '(?:too|quite|very|so|less|overly) (?:verbose|wordy)|wall of text',
      '(?:be|keep (?:it|this|them|(?:your|the) \\w+)|make (?:it|this|them)) (?:more |much )?(?:concise|brief|succinct|terse)|keep (?:it|this|them|(?:your|the) \\w+) short(?:er)?',
      '(?:answer|reply|response|summary|description|explanation|message)s? (?:is|are) (?:way |far |much )?too long',
      '太啰嗦|简洁一点|簡潔に',
    ],
    exemplars: [],
  },
  {
    id: 'update-docs',
    title: 'Keep the docs in step with the code',
    section: 'writing',
    rule: 'When you change behaviour, update the README, docs and changelog that describe it, in the same change.',
    phrases: [
      "(?:forgot|forget|remember|didn't|did not|haven't|always|make sure (?:you|to)|be sure to) (?:to |also )?updat\\w+ ~(?:readme|docs?|documentation|changelog)",
    ],
    complaintPhrases: [
      '(?:readme|docs|documentation|changelog) (?:\\w+ ){0,2}(?:out of date|outdated|stale|not updated|out of sync)',
    ],
    exemplars: [],
  },
  {
    id: 'clean-up',
    title: 'Leave no dead code or debris',
    section: 'code',
    rule: 'Before you finish, remove the code, debug output and temporary files that your change left unused.',
    phrases: [
      `(?:you left|(?:${DONT_REGEX_SOURCE}|not) leav\\w+|you forgot to (?:remove|delete|clean up)) ~(?:unused|dead code|debug\\w*|temp\\w*|commented[ -]out|(?:laying|lying) around)`,
    ],
    complaintPhrases: [
      'dead code|left-? ?over (?:code|files?|debug\\w*|imports?)|(?:is|are) (?:now )?(?:legacy|unused|obsolete|no longer used)',
      'why (?:is|are) there still|why do we still have',
    ],
    exemplars: ['Clean up after yourself'],
  },
  {
    id: 'no-new-dependencies',
    title: 'Ask before adding a dependency',
    section: 'code',
    rule: 'Add no dependency without asking me first.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:add|install|introduc|pull)\\w* ~(?:dependenc(?:y|ies)|deps|new (?:packages?|librar(?:y|ies)))`,
      'no (?:new|extra|more) (?:dependencies|deps|libraries)',
    ],
    exemplars: [],
  },
  {
    id: 'no-any',
    title: 'Do not use the any type',
    section: 'code',
    rule: 'Do not use the `any` type or cast to it. Write the real type.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}|no|avoid) (?:\\w+ ){0,2}(?:[\`'"](?:as )?any[\`'"]|as any|(?:the )?any types?)`,
    ],
    exemplars: [],
  },
  {
    id: 'no-dev-server',
    title: 'Leave the dev server to me',
    section: 'commands',
    rule: 'Do not start or restart the dev server. I run it myself.',
    phrases: [
      `(?:${DONT_REGEX_SOURCE}|${WHY_YOU_REGEX_SOURCE}) (?:re)?(?:start|run|launch|kill)\\w* (?:the |a |my |another )?(?:dev |development )server`,
    ],
    exemplars: [],
  },
];
