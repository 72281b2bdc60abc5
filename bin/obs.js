#!/usr/bin/env node
import module from 'node:module';

const require = module.createRequire(import.meta.url);

const words = process.argv.slice(2);
const namesHook = words[0] === 'hook' || (words[0]?.startsWith('-') && words.includes('hook'));
const action = words.slice(words.indexOf('hook') + 1).find((word) => !word.startsWith('-'));
const isForPerson =
  ['install', 'uninstall', 'help'].includes(action) || words.includes('--help') || words.includes('-h');
// Claude Code makes these calls many times a minute, so they have a small program of their own.
const isHookCall = namesHook && !isForPerson;
module.enableCompileCache?.();
const { main } = require(isHookCall ? '../dist/bundle/hook.cjs' : '../dist/bundle/main.cjs');

await main(process.argv);
