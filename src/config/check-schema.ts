import * as z from 'zod';
import { SEARCH_TARGETS } from '../assertions/assertion.ts';
import { globProblem } from '../base/wildcard.ts';

const nonEmptyStringSchema = z.string().min(1);
const severityLevelSchema = z.enum(['warn', 'error']).default('error').describe('Only "error" fails the run.');

/**
 * JSON parses `\b` in a regular expression or a Windows path as a control character, so the pattern would never match.
 */
function noControlCharsSchema(controls: RegExp): z.ZodString {
  return nonEmptyStringSchema.refine(
    (pattern) => !controls.test(pattern),
    'JSON reads a single backslash before a letter as a control character; double the backslash',
  );
}

export function globSchema(of: 'path' | 'command'): z.ZodString {
  return noControlCharsSchema(of === 'path' ? /\p{Cc}/u : /(?!\n)\p{Cc}/u).superRefine((pattern, context) => {
    const problem = globProblem(pattern, of);
    if (problem) context.addIssue({ code: 'custom', message: `cannot read the pattern "${pattern}": ${problem}` });
  });
}

const GUARD_KEYS_BY_SOURCE = {
  static: ['metric', 'min', 'max', 'each_session'],
  adaptive: ['metric', 'history', 'tolerance'],
  policy: ['rule', 'max'],
};

export const guardSchema = z
  .strictObject({
    name: nonEmptyStringSchema.optional(),
    level: severityLevelSchema,
    source: z.enum(['static', 'adaptive', 'policy']).default('static').describe('Where the limit comes from.'),
    metric: nonEmptyStringSchema.optional(),
    rule: nonEmptyStringSchema.optional().describe('The id of a custom rule or an antipattern.'),
    min: z.number().optional(),
    max: z.number().optional(),
    each_session: z.boolean().optional().describe('Judge every session by itself.'),
    last: z.int().min(1).optional().describe("Judge only this many of the window's newest sessions."),
    since: z
      .union([z.iso.datetime({ offset: true }), z.iso.date()])
      .optional()
      .describe('Judge only tasks from this day or time on.'),
    history: z.int().min(10).optional().describe('How many earlier sessions an adaptive limit comes from.'),
    tolerance: z
      .number()
      .min(0)

      .optional()
      .describe('A fixed distance of an adaptive limit from the history.'),
  })
  .superRefine((guard, context) => {
    const allowedKeys = GUARD_KEYS_BY_SOURCE[guard.source];
    const given = Object.entries(guard).flatMap(([key, value]) => (value === undefined ? [] : [key]));
    const invalidKey = given.find(
      (key) => !allowedKeys.includes(key) && Object.values(GUARD_KEYS_BY_SOURCE).flat().includes(key),
    );
    const problem = [
      invalidKey && `"${invalidKey}" does not go with "source": "${guard.source}"`,
      !given.includes(allowedKeys[0] as string) && `give "${allowedKeys[0]}"`,
      guard.source === 'static' &&
        (guard.min ?? guard.max) === undefined &&
        'give "min" or "max", or "source": "adaptive"',
      (guard.min ?? -Infinity) > (guard.max ?? Infinity) && '"min" is above "max"',
    ].find(Boolean);
    if (problem) context.addIssue({ code: 'custom', message: problem });
  });

export const assertionSchema = z
  .strictObject({
    name: nonEmptyStringSchema.optional(),
    level: severityLevelSchema,
    command_passed: globSchema('command').optional().describe('A command that ran and passed after the last edit.'),
    after: globSchema('path').optional().describe('With command_passed: only edits of these paths count.'),
    touched: globSchema('path').optional().describe('A path that the session changed.'),
    not_touched: globSchema('path').optional().describe('A path that the session did not change.'),
    never: noControlCharsSchema(/[\b\f]/)
      .refine(
        (pattern) => !/^\/.+\/[gimsu]{1,3}$/.test(pattern),
        'leave out the slashes around it; (?i) at its start ignores case',
      )
      .optional()
      .describe('A regular expression that nothing matches.'),
    in: z.array(z.enum(SEARCH_TARGETS)).min(1).optional().describe('With never: where to look.'),
  })
  .refine(
    (each) => [each.command_passed, each.touched, each.not_touched, each.never].filter(Boolean).length === 1,
    'give one of command_passed, touched, not_touched and never',
  )
  .refine((each) => !each.after || each.command_passed, '"after" goes with "command_passed"')
  .refine((each) => !each.in || each.never, '"in" goes with "never"');

export type Guard = z.infer<typeof guardSchema>;
export type NamedAssertion = z.infer<typeof assertionSchema>;
export type SeverityLevel = Guard['level'];
