// Where kubectl reads a file otherwise than YAML 1.2 does.
import { CORE_SCHEMA, Type } from "js-yaml";
import { YamlFile } from "../../lib/yaml";

const yes = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const no = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;

const boolean = new Type("tag:yaml.org,2002:bool", {
  kind: "scalar",
  resolve: (text: string) => yes.test(text) || no.test(text),
  construct: (text: string) => yes.test(text),
});

/** As in Go: 0644 is octal, and 1_000 is a thousand. */
function integerIn(text: string | null): number | undefined {
  if (!text || !/^[-+\d]/.test(text)) return undefined;
  const [, sign, digits] = /^([-+]?)(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.exec(text.replaceAll("_", "")) ?? [];
  if (!digits) return undefined;
  return (sign === "-" ? -1 : 1) * Number(digits.replace(/^0(?=[0-7]+$)/, "0o"));
}

const integer = new Type("tag:yaml.org,2002:int", {
  kind: "scalar",
  resolve: (text: string | null) => integerIn(text) !== undefined,
  construct: integerIn,
});

const schema = CORE_SCHEMA.extend({ implicit: [boolean, integer] });

/** In JSON, only between two objects at the top can a line end with one brace and the next start with another. */
const betweenObjects = /\}(?=\s*\n\{)/g;

export function readAsKubectl(name: string, text: string): YamlFile {
  // JSON objects in a row, as jq prints them, become a list on the same lines.
  const isJsonStream = /^\s*\{/.test(text) && text.search(betweenObjects) >= 0;
  return new YamlFile(name, isJsonStream ? `[${text.replace(betweenObjects, "},")}\n]` : text, { schema });
}
