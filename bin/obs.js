#!/usr/bin/env node
const [command, action] = process.argv.slice(2).filter((word) => !word.startsWith('-'));
const wantsHelp = process.argv.includes('--help') || process.argv.includes('-h') || action === 'help';
// Claude Code calls these many times a minute, so they load as little as they can.
const isHookCall = command === 'hook' && action !== 'install' && action !== 'uninstall' && !wantsHelp;
const { main } = await import(isHookCall ? '../dist/bundle/hook.js' : '../dist/bundle/main.js');

await main(process.argv);
