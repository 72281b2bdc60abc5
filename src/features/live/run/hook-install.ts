import { printPage, printResult } from '../../../terminal/print.ts';
import { askToConfirm } from '../../../terminal/prompts.ts';
import { planHookChange } from '../hooks/install.ts';
import { renderHookChange, renderHookPlan } from '../view/hooks.ts';

interface InstallFlags {
  project?: boolean;
  local?: boolean;
  nudges?: boolean;
  statusline?: boolean;
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function run(action: 'install' | 'uninstall', flags: InstallFlags): Promise<void> {
  const scope = flags.project ? 'project' : flags.local ? 'local' : 'user';
  const { plan, apply } = planHookChange(action, { scope, nudges: flags.nudges, statusline: flags.statusline });
  if (!flags.json || (process.stdin.isTTY && !flags.yes))
    printPage((page) => renderHookPlan(page, plan), flags.json ? process.stderr : process.stdout);
  const written = plan.diff !== '' && !flags.dryRun && (await askToConfirm('Write it?', flags));
  if (written) apply();
  printResult({ ...plan, written }, flags, renderHookChange);
}
