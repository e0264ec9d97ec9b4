// Runs the library's lexer, parser and composer within limits. Its trees take a hundred times the size of their text,
// so each large map or list is handed over as soon as it ends, and stays in its parent's tree as an empty one.
import { Composer, CST, type Document, type ParsedNode, Parser, Schema, type YAMLError } from "yaml";
import { firstFault } from "./errors";
import { lenientLexer } from "./lexer";
import { pitfallIn } from "./pitfalls";

const maxDepth = 100;
const maxItems = 500_000;
/** Of those that are in the trees at one time. */
const maxTokens = 2_500_000;
/** A map or list is large from this many characters on. All are, once the trees have a tenth of their most tokens. */
const largeSize = 1024;

/** The reader gives scalars their types, and finds repeated keys. The library's search for those is quadratic. */
const options = { schema: new Schema({ schema: "failsafe" }), uniqueKeys: false, strict: false };

export interface Token {
  type: CST.TokenType | null;
  source: string;
  /** The two characters after it. */
  next: string;
}

export interface Listener {
  problemWith?: (token: Token) => string | undefined;
  onLine(offset: number): void;
  /** A map or a list that has no anchor, alias or tag in it, before its document. */
  onPart(node: ParsedNode): void;
  onDocument(node: ParsedNode | null): void;
  faultAt(offset: number, problem: string): Error;
}

export function parse(text: string, listener: Listener): void {
  const { env } = process;
  const { stackTraceLimit } = Error;
  // The library prints the file, credentials and all, if LOG_TOKENS or LOG_STREAM is set, and asks for each token.
  process.env = {};
  // It makes an Error for every fault in a file.
  Error.stackTraceLimit = 0;
  try {
    new Syntax(text, listener).run();
  } finally {
    process.env = env;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

class Syntax {
  private readonly parser: Parser;
  private readonly composer = new Composer(options);
  /** The parser's stack as it was a token ago, with how many tokens the trees had before each entry. */
  private readonly open: { token: CST.Token; before: number }[] = [];
  private tokens = 0;
  /** The offset of the last token whose meaning depends on the rest of its document. */
  private lastReference = -1;

  constructor(
    private readonly text: string,
    private readonly listener: Listener,
  ) {
    this.parser = new Parser((offset) => {
      listener.onLine(offset);
    });
  }

  run(): void {
    let isScalar = false;
    for (const source of lenientLexer().lex(this.text)) {
      if (source !== CST.SCALAR) this.inspect(isScalar ? "scalar" : CST.tokenType(source), source);
      isScalar = source === CST.SCALAR;
      for (const token of this.parser.next(source)) this.compose(token);
      this.followStack();
    }
    for (const token of this.parser.end()) this.compose(token);
    for (const document of this.composer.end()) this.listener.onDocument(this.contentsOf(document));
    this.refuse(this.composer.streamInfo().errors);
  }

  private inspect(type: CST.TokenType | null, source: string): void {
    const { offset, stack } = this.parser;
    const top = stack.at(-1);
    if (type === "anchor" || type === "alias" || type === "tag") this.lastReference = offset;
    // The library joins such a text from its characters, and each takes a quarter of what a token does.
    this.tokens += type === "double-quoted-scalar" ? 1 + (source.length >> 2) : 1;
    const problem = this.excess() ?? (top?.type === "block-scalar" ? undefined : this.problemWith(type, source));
    if (problem) throw this.listener.faultAt(offset, problem);
  }

  private excess(): string | undefined {
    const { stack } = this.parser;
    const top = stack.at(-1);
    if (stack.length > maxDepth + 1) return `not valid YAML: nesting is deeper than ${maxDepth} levels.`;
    return this.tokens > maxTokens || (CST.isCollection(top) && top.items.length > maxItems)
      ? "has too much in one text, map or list, such as a list of over 500,000 items. Split the file."
      : undefined;
  }

  private problemWith(type: CST.TokenType | null, source: string): string | undefined {
    const { offset } = this.parser;
    const end = offset + source.length;
    return (
      this.listener.problemWith?.({ type, source, next: this.text.slice(end, end + 2) }) ??
      (type === "scalar" ? pitfallIn(source, this.text, offset) : undefined)
    );
  }

  private compose(token: CST.Token): void {
    if (token.type === "document") this.tokens = this.open.length = 0;
    for (const document of this.composer.next(token)) this.listener.onDocument(this.contentsOf(document));
  }

  private followStack(): void {
    const { open } = this;
    const { stack, offset } = this.parser;
    for (let last = open.at(-1); last && last.token !== stack[open.length - 1]; last = open.at(-1)) {
      const { token, before } = last;
      open.pop();
      const isLarge = offset - token.offset >= largeSize || this.tokens >= maxTokens / 10;
      if (isLarge && CST.isCollection(token) && token.offset > this.lastReference) {
        this.handOver(token);
        this.tokens = before;
      }
    }
    for (let token = stack[open.length]; token; token = stack[open.length]) open.push({ token, before: this.tokens });
  }

  private handOver(value: CST.BlockMap | CST.BlockSequence | CST.FlowCollection): void {
    for (const document of new Composer(options).compose([
      { type: "document", offset: value.offset, start: [], value },
    ])) {
      const node = this.contentsOf(document);
      if (node) this.listener.onPart(node);
    }
    value.items = [];
  }

  private contentsOf({ errors, contents }: Document.Parsed): ParsedNode | null {
    this.refuse(errors);
    return contents;
  }

  private refuse(errors: YAMLError[]): void {
    const fault = firstFault(errors, this.text);
    if (fault) throw this.listener.faultAt(fault.offset, `not valid YAML: ${fault.reason}.`);
  }
}
