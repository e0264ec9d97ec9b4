// The table that `pulumi config` prints. Unlike its JSON, it hides only the secret in a key that has one.
export const blinded = "[secret]";

export function configFlags(stack: string): string[] {
  return [`--stack=${stack}`, "--open", "--non-interactive", "--color=never"];
}

/** The table leaves out the prefix of the project's own keys. */
export function rowOf(table: string, key: string): string | undefined {
  const rows = table.split("\n").map((line) => /^(\S+) +(.*)$/.exec(line) ?? []);
  const valueOf = (name: string): string | undefined => rows.find((row) => row[1] === name)?.[2];
  return (valueOf(key) ?? valueOf(key.replace(/.*:/, "")))?.trimEnd();
}
