export { renderHookStatus } from './view/hooks.ts';
