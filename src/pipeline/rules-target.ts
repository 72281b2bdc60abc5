import { dirname, resolve } from 'node:path';
import { idOf } from '../assertions/assertion.ts';
import { UserError } from '../base/errors.ts';
import { commonest } from '../base/group.ts';
import { rulesFileFor } from '../config/rules-file.ts';
import { isUsersOwn } from '../config/write-guard.ts';
import { type Grounded, listedAmong } from '../failures/patterns.ts';
import type { Entry } from '../lessons/records.ts';
import type { OpenCorpus } from './corpus.ts';
import { findPattern } from './failures.ts';
import type { Reported, ReportOptions } from './report.ts';
import { workedIn } from './surroundings.ts';
import type { Workspace } from './workspace.ts';

/** A rules file, and the lessons that may go into it. */
export interface RulesTarget {
  file: string;
  /** The projects that the file reaches; null where it is not in one that has sessions. */
  projects: string[] | null;
  patterns: Grounded[];
  /** One that the user named, which may be a candidate. */
  named(reference: string): Grounded;
}

/** A repository's file gets its own project's lessons, unless the user says which project's are meant. */
export function rulesTarget(
  options: ReportOptions & { file?: string },
  corpus: OpenCorpus,
  selection: Reported,
  workspace: Workspace,
): RulesTarget {
  const { cwd, env, engines, projects } = workspace;
  const given = options.file === undefined ? null : resolve(cwd, options.file);
  const folder = given === null ? cwd : dirname(given);
  const covered = corpus.entries.filter(corpus.covers);
  const local = given !== null && isUsersOwn(given, env) ? null : projects.at(folder);
  const isOwn = ({ project, project_path, file }: Entry): boolean =>
    local?.owns({ project, project_path, source: file }) ?? false;
  const namesOneProject =
    Boolean(options.paths?.length) && new Set(selection.sessions.map(({ project }) => project)).size === 1;
  const keepsToOwn =
    local?.isRepository === true && options.project === undefined && !options.allProjects && !namesOneProject;
  const entries = keepsToOwn ? covered.filter(isOwn) : covered;

  const places = [
    ...new Map(
      [...selection.sessions, ...entries].map((each) => [`${each.project} ${each.project_path}`, each]),
    ).values(),
  ];
  const nearby =
    keepsToOwn || options.project !== undefined
      ? entries
      : options.allProjects
        ? []
        : places.filter((each) => workedIn(each, local?.folder ?? folder, workspace));
  const own = keepsToOwn
    ? [local.name, ...selection.sessions.filter((each) => local.owns(each)).map(({ project }) => project)]
    : [];
  const names = [...new Set([...own, ...nearby.map(({ project }) => project)])].filter((name) => name !== null).sort();
  const agent = commonest(
    entries.filter(({ project }) => names.length === 0 || names.includes(project ?? '')).map((each) => each.agent),
  );
  const file = given ?? rulesFileFor(cwd, agent === null || agent === 'claude-code');

  // An assertion's words come from a settings file, which may be a stranger's. They go only where that file applies.
  const { assertions } = engines.of({ project_path: isUsersOwn(file, env) ? null : folder }).settings;
  const topics = new Set(assertions.map((each) => `assertion ${idOf(each)}`));
  const isInForce = ({ topic }: Grounded): boolean => !topic?.key.startsWith('assertion ') || topics.has(topic.key);
  return {
    file,
    projects: names.length > 0 ? names : null,
    patterns: (keepsToOwn ? listedAmong(corpus.patterns, isOwn) : corpus.patterns).filter(isInForce),
    named(reference) {
      const whole = findPattern(reference, corpus);
      const found = keepsToOwn ? whole.among(whole.entries.filter(isOwn)) : whole;
      const { id } = whole.pattern;
      if (!isInForce(whole)) throw new UserError(`${id}: this assertion is not in the settings that apply to ${file}`);
      if (whole.pattern.count < 2) throw new UserError(`${id}: seen in one task only, and one incident makes no rule`);
      if (found.pattern.count < 2)
        throw new UserError(`${id}: a lesson of other projects; to use it here, add --project or --all-projects`);
      return found;
    },
  };
}
