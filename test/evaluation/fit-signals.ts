import { writeFileSync } from 'node:fs';
import { encodeModel } from '../../src/signals/model.ts';
import { CLASSIFIER_FILE, NGRAM_RARITY_FILE } from '../../src/workspace/model-files.ts';
import { corpusFolder, labelledMessages } from './corpus.ts';
import { train } from './training.ts';

const { rarity, model } = train(labelledMessages(corpusFolder()));
writeFileSync(NGRAM_RARITY_FILE, rarity);
writeFileSync(CLASSIFIER_FILE, encodeModel(model));
const { codes: _codes, directory: _directory, ...tuning } = model;
console.log(`Wrote ${NGRAM_RARITY_FILE} and ${CLASSIFIER_FILE}`, tuning);
