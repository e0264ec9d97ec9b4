// Where kubectl reads a file otherwise than YAML 1.2 does.
import { asInYaml, type Resolver, type Visitor, YamlFile } from "../../lib/yaml";

const yes = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const no = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;

/** As in Go: 0644 is octal, and 1_000 is a thousand. */
function integerIn(text: string): number | undefined {
  if (!/^[-+\d]/.test(text)) return undefined;
  const [, sign, digits] = /^([-+]?)(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.exec(text.replaceAll("_", "")) ?? [];
  if (!digits) return undefined;
  return (sign === "-" ? -1 : 1) * Number(digits.replace(/^0(?=[0-7]+$)/, "0o"));
}

const resolve: Resolver = (text) =>
  yes.test(text) ? true : no.test(text) ? false : (integerIn(text) ?? asInYaml(text));

/** With each of these, kubectl would apply other fields than those that were checked. */
const visitor: Visitor = {
  token({ type, source, next }) {
    if (type === "tag" && source === "!") return "tools differ on what a lone ! means. Remove it, or quote the text.";
    if (type === "anchor" && /[^\w-]/.test(source.slice(1))) {
      return "an anchor may have only letters, digits, - and _. Quote text that starts with &.";
    }
    return type === "scalar" && /^:[,\]}]/.test(next)
      ? "tools differ on whether this colon is part of the text. Put a space after it."
      : undefined;
  },
  key(key, isPlain) {
    if (isPlain && key.startsWith("?")) return "tools differ on a key that starts with ?. Quote it.";
    return key === "<<" && !isPlain
      ? "tools differ on whether this << merges. Write it without quotes, tag or alias."
      : undefined;
  },
};

/** In JSON, only between two objects at the top can a line end with one brace and the next start with another. */
const betweenObjects = /\}(?=\s*\n\{)/g;

export function readAsKubectl(name: string, text: string): YamlFile {
  // JSON objects in a row, as jq prints them, become a list on the same lines.
  const isJsonStream = /^\s*\{/.test(text) && text.search(betweenObjects) >= 0;
  return new YamlFile(name, isJsonStream ? `[${text.replace(betweenObjects, "},")}\n]` : text, { resolve, visitor });
}
