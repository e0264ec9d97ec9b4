import { distance } from "fastest-levenshtein";

/** The candidate that `word` is most likely a misspelling of, if any is close enough to be worth suggesting. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  // Two edits cover a swapped pair of letters; longer words get one edit for every three letters.
  const tolerance = word.length <= 3 ? 1 : Math.max(2, Math.floor(word.length / 3));
  let best: string | undefined;
  let fewestEdits = tolerance + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= fewestEdits) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < fewestEdits) [best, fewestEdits] = [candidate, edits];
  }
  return best;
}
