export { type HookSurvey, surveyHooks } from './hooks/survey.ts';
