import type { LabelRequest, ReportPartWithChoices, SearchPart, SessionDetails } from '../render/page-data.ts';
import type { UrlState } from './url-state.ts';

/** Where the page's parts come from: the server, or the file itself. */
export interface DataSource {
  /** `state` holds the window and the filters. */
  report(state: UrlState): Promise<ReportPartWithChoices>;
  search(words: string, state: UrlState): Promise<SearchPart>;
  session(id: string): Promise<SessionDetails>;
  /** Only a server can store a label. Gives the number of other messages that changed with it. */
  label?(request: LabelRequest): Promise<number>;
}
