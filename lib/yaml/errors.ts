// Which of the library's errors to show, on which line, and in words that quote nothing of the file.
import type { ErrorCode, YAMLError } from "yaml";

/** For the errors whose own message quotes the file. */
const reasons: Partial<Record<ErrorCode, string>> = {
  BAD_DIRECTIVE: "unknown directive. Quote text that starts with %",
  BAD_DQ_ESCAPE: "unknown escape. Double the backslash, or use single quotes",
  BAD_SCALAR_START: "text cannot start with this character. Quote it",
  TAG_RESOLVE_FAILED: "unknown tag. Quote text that starts with !",
  UNEXPECTED_TOKEN: "unexpected text. Check the indentation, quotes and brackets",
};

export function firstFault(all: YAMLError[], text: string): { offset: number; reason: string } | undefined {
  // Every other tool takes a comment right after a bracket or a comma.
  const errors = all.filter(({ message }) => !message.startsWith("Comments must be separated"));
  // A stray bracket turns all that is before it into a key. A later error is nearer to it.
  const isEcho = ({ code, pos }: YAMLError): boolean =>
    code === "MULTILINE_IMPLICIT_KEY" && "{[".includes(text.charAt(pos[0]));
  const [first] = errors.sort((a, b) => Number(isEcho(a)) - Number(isEcho(b)) || a.pos[0] - b.pos[0]);
  if (!first) return undefined;

  const { code, message, pos } = first;
  // A key that is indented too far continues the value above it.
  const longKey = errors.find((error) => error.code === "MULTILINE_IMPLICIT_KEY" && error.pos[0] === pos[0]);
  if (code === "BLOCK_AS_IMPLICIT_KEY" && longKey) {
    return { offset: longKey.pos[1], reason: "bad indentation of a key" };
  }
  // These point at the end of the item before.
  const isEarly = code === "BAD_INDENT" || code === "BLOCK_AS_IMPLICIT_KEY";
  const gap = isEarly ? text.slice(pos[0]).search(/^[ \t]*[^\s#]/m) : 0;
  const own = message.replace(/ in block collection must be sufficiently indented and/, " must");
  return { offset: pos[0] + Math.max(0, gap), reason: reasons[code] ?? own.charAt(0).toLowerCase() + own.slice(1) };
}
