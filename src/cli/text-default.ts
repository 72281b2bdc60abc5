import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { repositoryRoot } from '../config/repository.ts';

const CI_VARIABLES = [
  'CI',
  'GITHUB_ACTIONS',
  'GITLAB_CI',
  'TF_BUILD',
  'JENKINS_URL',
  'BUILDKITE',
  'TEAMCITY_VERSION',
  'CODEBUILD_BUILD_ID',
];

function isInCi(): boolean {
  return CI_VARIABLES.some((name) => !/^(?:|0|false|no)$/i.test(process.env[name] ?? ''));
}

function exportsToRepository(action: Command): boolean {
  const file: string = action.opts().out ?? (action.parent?.name() === 'failures' ? action.args[0] : null) ?? '-';
  return action.name() === 'export' && file !== '-' && repositoryRoot(dirname(resolve(file)), process.env) !== null;
}

/**
 * Markdown is made to be posted, others read a CI job's log, and a file in a repository gets committed. None has
 * transcript text unless `--text` asks.
 */
export function applyTextDefault(_: Command, action: Command): void {
  const { text, markdown, html } = action.opts();
  if (text !== undefined || !action.options.some(({ long }) => long === '--text')) return;
  if (!markdown && !isInCi() && !exportsToRepository(action)) return;
  action.setOptionValue('text', false);
  // A job's log has to say which file and line to open, and its paths are the runner's.
  if (!markdown && !html && ['score', 'check', 'health-report', 'receipt'].includes(action.name()))
    action.setOptionValue('keepsPaths', true);
}
