import { relative } from 'node:path';
import type { Classifier } from '../../src/signals/signal.ts';
import { discover } from '../../src/sources/discover.ts';
import type { Transcript } from '../../src/sources/format.ts';
import { classifyMessages } from '../../src/tasks/messages.ts';
import { addTurnContext, type TurnInContext } from '../../src/tasks/turn-context.ts';
import { splitIntoTurns } from '../../src/tasks/turns.ts';
import { foldsByAuthor, historyFolder, labelledMessages } from './corpus.ts';
import { defaultEngine } from './engines.ts';
import { SET_ASIDE_AUTHORS } from './task-labels.ts';
import { train } from './training.ts';

export interface HistoryFold {
  authors: string[];
  /** Trained without these authors. */
  classifier: Classifier;
  transcripts: (Transcript & { file: string })[];
}

const FOLD_COUNT = 3;

/** Divides the history by author. The first fold holds the authors that are set aside. */
export async function loadHistoryFolds(corpus: string) {
  const history = historyFolder(corpus);
  const messages = labelledMessages(corpus, history);
  const { embedder } = defaultEngine('calibrated').builtin;
  const transcripts = discover([history]).transcripts.map((each) => {
    const file = relative(history, each.path).replaceAll('\\', '/');
    return { ...each, file, author: file.split('/')[0] };
  });
  const isSetAside = ({ author }: { author: string }) => SET_ASIDE_AUTHORS.includes(author);
  const others = foldsByAuthor(
    transcripts.filter((each) => !isSetAside(each)),
    FOLD_COUNT,
  );
  const turnsByFile = new Map<string, TurnInContext[]>();
  const folds: HistoryFold[] = [];
  for (const own of [transcripts.filter(isSetAside), ...others.map(({ test }) => test)]) {
    const authors = [...new Set(own.map(({ author }) => author))];
    const { classifier } = train(messages.filter(({ author }) => !authors.includes(author)));
    for (const { file, path, format, relatedFiles } of own) {
      const session = format.read(path, relatedFiles);
      const turns = splitIntoTurns(session, await classifyMessages(session, classifier));
      turnsByFile.set(
        file,
        addTurnContext(turns, (word) => embedder.rarityOf(word)),
      );
    }
    folds.push({ authors, classifier, transcripts: own });
  }
  return { folds, turnsByFile };
}
