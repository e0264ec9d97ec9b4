// Finds a context as kubectl does. @kubernetes/client-node refuses or misreads too many files that kubectl takes.
// No message here quotes a value, since any line of a kubeconfig may be a credential.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { readText } from "../input";
import { YamlFault, YamlFile } from "../yaml";

const largestMiB = 16;

export interface Address {
  context: string;
  /** A path or the file's own text, as the Kubernetes provider takes it. Left out, the files that kubectl reads. */
  kubeconfig?: string;
}

/** To kubectl, null and empty text are the same as no field. */
function optional<T extends z.ZodType>(type: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return z.preprocess((value) => (value === null || value === "" ? undefined : value), type.optional()).optional();
}

const text = optional(z.string());
const flag = optional(z.union([z.boolean(), z.stringbool()]));
const names = z.array(z.string());

const context = z.object({ cluster: z.string(), user: text });

const cluster = z.object({
  server: z
    .string()
    .transform((server) => (server.includes("://") ? server : `https://${server}`))
    .pipe(z.url({ protocol: /^https?$/ })),
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": flag,
  "tls-server-name": text,
  "proxy-url": text,
  extensions: optional(z.array(z.object({ name: text, extension: z.unknown() }))),
});

const plugin = z.object({
  apiVersion: z.string(),
  command: z.string().min(1),
  args: optional(names),
  env: optional(z.array(z.object({ name: z.string(), value: text }))),
  interactiveMode: optional(z.enum(["Never", "IfAvailable", "Always"])),
  provideClusterInfo: flag,
});

const user = z.object({
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  exec: optional(plugin),
  "auth-provider": optional(z.object({ name: text, config: optional(z.object({ "id-token": text })) })),
  as: text,
  "as-uid": text,
  "as-groups": optional(names),
  "as-user-extra": optional(z.record(z.string(), names)),
});

/** An entry's content is checked only if the context leads to it. */
const entries = optional(
  z
    .array(z.unknown())
    .max(10_000)
    .pipe(z.array(z.looseObject({ name: z.unknown().optional() }))),
);
const file = optional(
  z.object({ "current-context": z.unknown().optional(), contexts: entries, clusters: entries, users: entries }),
);

/** An entry's paths are relative to the folder of the file that has it. */
type Located<T> = T & { directory: string };

export type ClusterEntry = Located<z.output<typeof cluster>>;
export type UserEntry = Located<z.output<typeof user>>;
export type PluginEntry = z.output<typeof plugin>;

export interface Context {
  cluster: ClusterEntry;
  user: UserEntry;
}

interface Source {
  /** What to call it in a message. */
  name: string;
  directory: string;
  content: z.output<typeof file>;
}

export async function readContext({ context: name, kubeconfig }: Address): Promise<Context> {
  const sources = await sourcesOf(kubeconfig);
  const found = entryIn(sources, "context", name, context);
  if (!found) throw new Error("the kubeconfig has no such context");
  const itsCluster = entryIn(sources, "cluster", found.cluster, cluster);
  if (!itsCluster) throw new Error("the kubeconfig lacks the cluster that this context names");
  // Like kubectl, send no credential in the clear.
  if (!found.user || itsCluster.server.startsWith("http:")) return { cluster: itsCluster, user: { directory: "" } };
  const itsUser = entryIn(sources, "user", found.user, user);
  // kubectl would go on as anonymous, whom every check would then only warn about.
  if (!itsUser) throw new Error("the kubeconfig lacks the user that this context names");
  return { cluster: itsCluster, user: itsUser };
}

/** The context that kubectl would take. */
export async function currentContext(kubeconfig?: string): Promise<string> {
  const name = (await sourcesOf(kubeconfig)).map(({ content }) => content?.["current-context"]).find(Boolean);
  if (typeof name !== "string") throw new Error("the kubeconfig has no current context");
  return name;
}

type FileField = "certificate-authority" | "client-certificate" | "client-key" | "tokenFile";

/** The file that a field of an entry names, or what the field's `-data` twin holds. */
export async function contentOf(
  entry: Located<Partial<Record<FileField | `${FileField}-data`, string>>>,
  field: FileField,
): Promise<Buffer | undefined> {
  const [path, data] = [entry[field], entry[`${field}-data`]];
  if (data) return Buffer.from(data, "base64");
  if (!path) return undefined;
  return readFile(resolve(entry.directory, path)).catch((error: unknown) => {
    throw new Error(`the kubeconfig's ${field} names a file that cannot be read (${codeOf(error)})`);
  });
}

/** Whether this is a kubeconfig itself, in YAML or JSON, and not its path. */
export function isKubeconfigText(kubeconfig: string): boolean {
  return /\n|^\s*\{/.test(kubeconfig);
}

async function sourcesOf(kubeconfig?: string): Promise<Source[]> {
  return kubeconfig ? [await givenSource(kubeconfig)] : defaultSources();
}

async function givenSource(kubeconfig: string): Promise<Source> {
  if (isKubeconfigText(kubeconfig)) return parsed("the kubeconfig", process.cwd(), kubeconfig);
  const source = await sourceAt(kubeconfig.replace(/^~(?=$|[/\\])/, homedir));
  if (!source) throw new Error("there is no kubeconfig at the path that was given");
  return source;
}

async function defaultSources(): Promise<Source[]> {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  const paths = listed.length > 0 ? listed : [join(homedir(), ".kube/config")];
  const sources = (await Promise.all(paths.map(sourceAt))).filter((source) => source !== undefined);
  if (sources.length > 0) return sources;
  throw new Error(`there is no kubeconfig at ${listed.length > 0 ? "any path in $KUBECONFIG" : "~/.kube/config"}`);
}

async function sourceAt(path: string): Promise<Source | undefined> {
  const content = await readText(path, largestMiB).catch((error: unknown) => {
    const code = codeOf((error as Error).cause);
    if (code !== "ENOENT") throw new Error(`the kubeconfig cannot be read (${code || `over ${largestMiB} MiB`})`);
  });
  return content === undefined ? undefined : parsed(`the kubeconfig ${path}`, dirname(resolve(path)), content);
}

function parsed(name: string, directory: string, content: string): Source {
  try {
    return { name, directory, content: checked(file, new YamlFile(name, content).documents[0], name) };
  } catch (error) {
    if (!(error instanceof YamlFault)) throw error;
    const problem = error.problem.replace(/^not valid YAML: |\.$/g, "");
    throw new Error(`${name} is not valid YAML, at line ${error.line}: ${problem}`, { cause: error });
  }
}

/** The first file that has the name wins. */
function entryIn<T extends object>(
  sources: Source[],
  kind: "context" | "cluster" | "user",
  name: string,
  schema: z.ZodType<T>,
): Located<T> | undefined {
  for (const source of sources) {
    const entry = source.content?.[`${kind}s`]?.find((one) => one.name === name);
    if (!entry) continue;
    return { ...checked(schema, entry[kind] ?? {}, `the ${kind} in ${source.name}`), directory: source.directory };
  }
  return undefined;
}

function checked<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const path = error.issues[0]?.path.slice(0, 2).join(".");
  throw new Error(path ? `${subject} has no valid ${path}` : `${subject} is not a YAML map`);
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}
