export { foldConversation } from './view/conversation.ts';
export { renderScoreDetails } from './view/score-details.ts';
export { workVerdictText } from './view/text.ts';
