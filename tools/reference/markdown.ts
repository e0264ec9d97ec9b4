import { type Schema, settingsSchema } from "./json-schema";

const heading = `# Settings

Every key of a stack file, each under the prefix \`openstack-compute:\`. [Configuration](configuration.md) explains how
they work together. \`npm run reference\` writes this page and [the JSON Schema](stack.schema.json) from the program's
own schemas.

\`NAME\` stands for a name of your choice. A [credential](configuration.md#credentials) is a reference to a Secret, or a Pulumi secret.
`;

/** A pool takes these sections whole, so they are listed once. */
const overridable = /^pools\.NAME\.(network|controlPlane|libvirt|nova|rollout)$/;

export function settingsPage(): string {
  const { properties = {}, required = [] } = settingsSchema("inline");
  const rows = Object.entries(properties).map(([key, schema]) => ({
    key,
    rows: rowsOf(key, schema as Schema, required.includes(key)),
  }));
  const simple = rows.filter((area) => area.rows.length === 1).flatMap((area) => area.rows);
  const areas = rows.filter((area) => area.rows.length > 1).map((area) => `## ${area.key}\n\n${table(area.rows)}`);
  return [heading, table(simple), ...areas].join("\n");
}

function table(rows: string[][]): string {
  const cells = [["Key", "Type", "Default", "Meaning"], Array<string>(4).fill("---"), ...rows];
  return cells.map((row) => `| ${row.join(" | ")} |\n`).join("");
}

/** A row for the setting, if it has a description, then those of what it holds. */
function rowsOf(path: string, schema: Schema, required: boolean): string[][] {
  const own = schema.description
    ? [[`\`${path}\``, typeOf(schema), defaultOf(schema, required), schema.description]]
    : [];
  if (schema.title || overridable.test(path)) return own;

  const { properties = {}, additionalProperties, items, anyOf = [] } = schema;
  const rows = [
    ...own,
    ...Object.entries(properties).flatMap(([key, child]) =>
      rowsOf(`${path}.${key}`, child as Schema, schema.required?.includes(key) ?? false),
    ),
    ...(typeof additionalProperties === "object" ? rowsOf(`${path}.NAME`, additionalProperties, false) : []),
    ...(items ? rowsOf(`${path}[]`, items as Schema, false) : []),
    // Which keys are required depends on the form chosen.
    ...anyOf.flatMap((form) => rowsOf(path, { ...form, required: [] }, false)),
  ];
  return [...new Map(rows.map((row) => [row[0], row])).values()];
}

function typeOf(schema: Schema): string {
  if (schema.title) return schema.title;
  if (schema.enum) return schema.enum.map((choice) => `\`${String(choice)}\``).join(", ");
  const type = schema.type ?? schema.anyOf?.at(-1)?.type;
  if (type === "array") return "list";
  if (type !== "object") return "text";
  return typeof schema.additionalProperties === "object" ? "map" : "section";
}

function defaultOf({ default: value }: Schema, required: boolean): string {
  if (required) return "required";
  const text = typeof value === "string" ? value : JSON.stringify(value ?? {});
  return ["{}", "[]"].includes(text) ? "" : `\`${text}\``;
}
