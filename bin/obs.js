#!/usr/bin/env node
import { createRequire } from 'node:module';

const [command, action] = process.argv.slice(2).filter((word) => !word.startsWith('-'));
const wantsHelp = process.argv.includes('--help') || process.argv.includes('-h') || action === 'help';
// Claude Code makes these calls many times a minute, so they have a small program of their own.
const isHookCall = command === 'hook' && action !== 'install' && action !== 'uninstall' && !wantsHelp;
const { main } = isHookCall
  ? createRequire(import.meta.url)('../dist/bundle/hook.cjs')
  : await import('../dist/bundle/main.js');

await main(process.argv);
