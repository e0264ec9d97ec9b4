import { Lexer } from "yaml";

type Step = () => Generator<string, unknown>;

/** What the library keeps to itself. The tests of flat brackets and quotes fail if a release changes it. */
interface Inside {
  indentNext: number;
  parseFlowCollection: Step;
  parseQuotedScalar: Step;
}

/**
 * The standard wants each line between brackets or quotes indented below its key, and the library has no option
 * against that. kubectl, Pulumi and Python take any indentation there, so people's files have it.
 */
export function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const inside = lexer as unknown as Inside;
  function* unindented(step: Step): Generator<string, unknown> {
    const { indentNext } = inside;
    inside.indentNext = 0;
    const next = yield* step();
    inside.indentNext = indentNext;
    return next;
  }
  for (const name of ["parseFlowCollection", "parseQuotedScalar"] as const) {
    const step = inside[name].bind(inside);
    inside[name] = () => (inside.indentNext === 0 ? step() : unindented(step));
  }
  return lexer;
}
