import { findAllMatches, matchEnd } from '../base/matches.ts';
import { isPlaceholder } from './false-positives.ts';
import { looksRandom } from './randomness.ts';
import type { Span } from './spans.ts';

/** Prefixes of well-known services' tokens. Ordinary names can start the same way, so the rest must look random. */
const TOKEN_PREFIX_SOURCES = String.raw`
  gh[pousr]_ github_pat_ gl(?:pat|ptt|rt|dt|cbt|soat)- glsa_ glc_ hf_ npm_ pypi- rubygems_ dckr_(?:pat|oat)_
  xox[a-z][-.] xapp- [sr]k_(?:live|test|prod)_ whsec_ sk- sk_ gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_ csk-
  AIza GOCSPX- ya29\. 1//0 SG\. xkeysib- shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)- do[opr]_v1_ hv[sbr]\. dp\.(?:st|pt|sa|ct)\.
  lin_(?:api|oauth)_ ntn_ sbp_ sb_secret_ pscale_(?:tkn|pw|oauth)_ nfp_ fo1_ fm2_ rnd_ tskey- sntry[su]_ PMAK- NRAK-
  ATATT ATBB AKCp figd_ phx_ pul- sq[apu]_ bkua_ CCIPAT_ cfut_ vercel_blob_rw_ AGE-SECRET-KEY- ops_eyJ pat-(?:na|eu)1-
`
  .trim()
  .split(/\s+/);
const PREFIXED_TOKEN_REGEX = new RegExp(
  String.raw`(?:\b|(?<=\\n))(?:${TOKEN_PREFIX_SOURCES.join('|')})([\w-]{16,}(?:\.[\w-]{10,}){0,3}={0,2})`,
  'g',
);

/** Token formats that are unambiguous. They match only at the start of a word, so a long word is scanned once. */
const TOKEN_FORMAT_REGEXES = [
  /eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*){0,3}/,
  /(?:AKIA|ASIA|ABIA)[A-Z\d]{16}/,
  /(?:dapi|key-|SK|secret_)[\da-f]{32}\b/,
  /secret_[A-Za-z\d]{43}\b/,
  /[\da-f]{32}-us\d{1,2}\b/,
  /\d{8,10}:AA[\w-]{30,}/,
  /bot\d{8,10}:[\w-]{30,}/,
  /[MNO][A-Za-z\d]{23,26}\.[\w-]{6}\.[\w-]{27,}/,
  /[A-Za-z\d]{14}\.atlasv1\.[\w-]{40,}/,
  /[\w~.]{3}\dQ~[\w~.-]{31,34}/,
  /pat[A-Za-z\d]{14}\.[\da-f]{64}/,
];
const ANY_TOKEN_FORMAT_REGEX = new RegExp(
  String.raw`(?<![\w-])(?:${TOKEN_FORMAT_REGEXES.map(({ source }) => source).join('|')})`,
  'g',
);

const LONG_WORD_REGEX = /(?<![\w~.:/=\\-])[\w~.:/=\\-]{19,}/g;
const RANDOMNESS_HINT_REGEX = /\d[A-Za-z]|[A-Z][a-z]?[A-Z][a-z]|[a-z]{16}|[A-Z\d]{12}/;

export function findKnownFormatTokens(text: string): Span[] {
  return findAllMatches(LONG_WORD_REGEX, text).flatMap(({ 0: word, index }) =>
    RANDOMNESS_HINT_REGEX.test(word)
      ? findTokensInWord(word).map(([start, end]): Span => [index + start, index + end])
      : [],
  );
}

function findTokensInWord(text: string): Span[] {
  const prefixed = findAllMatches(PREFIXED_TOKEN_REGEX, text).filter(([, rest = '']) => {
    const start = rest.slice(0, 160);
    return /[A-Za-z\d]{10}/.test(start) && looksRandom(start) && !isPlaceholder(start);
  });
  return [...prefixed, ...findAllMatches(ANY_TOKEN_FORMAT_REGEX, text)].map((match) => [match.index, matchEnd(match)]);
}
