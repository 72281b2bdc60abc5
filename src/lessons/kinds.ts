/** What the agent did wrong. */
export const FAILURE_KIND_DESCRIPTIONS = {
  'not-fixed': 'its fix did not remove the problem',
  broke: 'something that used to work no longer does',
  'failing-checks': 'tests, lint, types, the build or CI are red',
  'left-out': 'part of the request, or a place where it applies, was missed',
  misread: 'it understood the request differently',
  untrue: 'it stated or assumed something false',
  'ignored-rule': 'it disregarded an instruction, a convention or a decision',
  unasked: 'it did something that was not requested',
  overbuilt: 'it built more than was needed',
  'no-reuse': 'it wrote again what the project already has',
  'poor-design': 'the approach is a hack, fragile or misplaced',
  'weak-tests': 'tests are absent or prove nothing',
  wording: 'names, docs or replies are unclear or too long',
  stalled: 'it stopped short, drifted, or left the work to the user',
  bug: 'a plain defect that teaches nothing',
  other: 'none of these',
} as const;

export type FailureKind = keyof typeof FAILURE_KIND_DESCRIPTIONS;
export const FAILURE_KIND_NAMES = Object.keys(FAILURE_KIND_DESCRIPTIONS) as [FailureKind, ...FailureKind[]];

export const RULES_FILE_SECTIONS = ['commands', 'testing', 'code', 'git', 'writing', 'workflow'] as const;
export type RulesFileSection = (typeof RULES_FILE_SECTIONS)[number];
