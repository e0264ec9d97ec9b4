// What the examples in other languages must all do.
import assert from "node:assert/strict";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { yamlEnvironment } from "../../tools/toolchain";
import { computectl } from "./computectl";
import { buildPackage, unpack } from "./package";
import { SpareCluster } from "./spare-cluster";
import { type Config, type Result, Stack, type StackOptions, succeeded } from "./stack";
import { StandInNodes } from "./stand-in-nodes";
import { shareModules } from "./working-copy";

export const password = "marker-of-the-password";

/** The npm package's folder, as if it were installed. Call it inside `describe`. */
export function builtPackage(): { folder: string } {
  const built = { folder: "" };
  let home: string;
  before(async () => {
    home = await mkdtemp(join(tmpdir(), "languages-"));
    built.folder = join(home, "package");
    await unpack(await buildPackage(home), built.folder);
    await shareModules(built.folder);
  });
  after(() => rm(home, { recursive: true }));
  return built;
}

/** A stack of a copy of one of examples/. The caller adds the package. */
export async function exampleStack(example: string, context: string, options: StackOptions): Promise<Stack> {
  const directory = await mkdtemp(join(tmpdir(), `example-${example}-`));
  await cp(join(checkout, "examples", example), directory, { recursive: true });
  return Stack.create({
    ...options,
    program: directory,
    directory,
    config: { context },
    secrets: { transportUrl: `rabbit://nova:${password}@rabbitmq/nova` },
    env: { PATH: (await yamlEnvironment()).PATH, ...options.env },
  });
}

export interface Language {
  example: string;
  /** The program, and the start of the line there before which an argument can be added. */
  file: string;
  anchor: string;
  /** One more argument of ComputeStack, in this language. Both are given as in YAML. */
  argument: (key: string, value: unknown) => string;
  addPackage: (stack: Stack, plugin: string) => Promise<unknown>;
  /** Under the pack. A preview fails if it finds a change. */
  run: (stack: Stack, verb: "up" | "preview") => Promise<Result>;
}

type Added = Config & { rollout?: object };

/** Call it inside `describe`. */
export function itRunsTheExample(built: { folder: string }, language: Language): void {
  const spare = new SpareCluster();
  const labels = { "openstack-compute-node": "enabled", "openstack-compute/owner": "stack" };
  const nodes = new StandInNodes(spare, ["node1", "node2"], labels);
  const kubectl = (...args: string[]) => spare.kubectl("--namespace=openstack", ...args);
  const generations = () => kubectl("get", "daemonsets", "--output=jsonpath={.items[*].metadata.generation}");
  let stack: Stack;
  let program: string;

  async function runWith(added: Added, verb: "up" | "preview" = "up"): Promise<Result> {
    const unhurried = { ...added, rollout: { settleSeconds: 0, ...added.rollout } };
    const lines = Object.entries(unhurried).map(([key, value]) => `${language.argument(key, value)}\n`);
    assert.ok(program.includes(language.anchor));
    await writeFile(
      join(stack.directory, language.file),
      program.replace(language.anchor, lines.join("") + language.anchor),
    );
    return language.run(stack, verb);
  }

  async function assertStopped(added: Added, ...texts: RegExp[]): Promise<void> {
    const { code, output } = await runWith(added);
    assert.ok(code, output);
    for (const text of texts) assert.match(output, text);
  }

  before(async () => {
    await kubectl("create", "namespace", "openstack");
    const options = { pack: join(built.folder, "policies"), env: { KUBECONFIG: spare.kubeconfig } };
    stack = await exampleStack(language.example, spare.context, options);
    await language.addPackage(stack, join(built.folder, "plugin"));
    program = await readFile(join(stack.directory, language.file), "utf8");
  });
  after(() => stack.remove());

  it("deploys under the pack, after the preflight, and has the outputs", async () => {
    const { output } = succeeded(await runWith({}));
    assert.match(output, /✅ openstack-compute@/);
    assert.doesNotMatch(output, /plugin openstack-compute is expected/);
    assert.match(output, /warning: .*cinder-volume-rbd-keyring/);
    assert.ok(nodes.started.includes("nova-compute@node2"), nodes.started.join());
    const { cinderUuid, consoleIssuer } = await stack.outputs<Record<string, string>>();
    assert.match(cinderUuid ?? "", /^[0-9a-f-]{36}$/);
    assert.ok((await kubectl("get", "configmaps", "--output=json")).includes(cinderUuid ?? ""));
    await kubectl("get", `issuer/${consoleIssuer}`);
  });

  it("keeps the secret in a Secret, and out of the state", async () => {
    assert.ok(!(await stack.export()).includes(password));
    assert.ok(!(await kubectl("get", "configmaps,daemonsets", "--output=json")).includes(password));
    const { items } = JSON.parse(await kubectl("get", "secrets", "--output=json")) as { items: { data: object }[] };
    assert.ok(items.some(({ data }) => Object.values(data).some((value) => atob(value).includes(password))));
  });

  it("writes whole numbers as such, and takes from a pool what `unset` lists", async () => {
    const confOf = (pool: string) =>
      kubectl("get", `configmap/compute-nova-${pool}`, String.raw`--output=jsonpath={.data.nova\.conf}`);
    assert.match(await confOf("default"), /^cpu_allocation_ratio = 4$/m);
    assert.match(await confOf("pinned"), /^max_concurrent_builds = 5$/m);
    assert.doesNotMatch(await confOf("pinned"), /cpu_allocation_ratio/);
  });

  it("previews clean a second time", async () => void succeeded(await runWith({}, "preview")));

  it("is read by computectl with a context alone", async () => {
    const flags = ["--context", spare.context, "--kubeconfig", spare.kubeconfig];
    const { code, stdout, stderr } = await computectl(["roll", "--dry-run", ...flags]);
    assert.deepEqual([code, stdout], [0, "Nothing is outdated.\n"], stderr);
  });

  const mounted = { libvirt: { extraMounts: { firmware: { mountPath: "/firmware", hostPath: "/srv/firmware" } } } };
  const unplugged = { network: { backend: "none" } };

  it("is stopped by a policy, and changes nothing", async () => {
    const before = await generations();
    await assertStopped(mounted, /Policy privileged-scope \(mandatory\): .*\/srv\/firmware/, /as grants\.test\.json/);
    assert.equal(await generations(), before);
  });

  it("is stopped by a hard stop, which names its override as an argument, and changes nothing", async () => {
    const before = await generations();
    await assertStopped(
      unplugged,
      /network\.backend changes from ovs to none/,
      /allowChangeFrom: \{ ?"network\.backend": "ovs" ?\}/,
      /in Python, allow_change_from=\{"network\.backend": "ovs"\}/,
    );
    assert.equal(await generations(), before);
  });

  it("passes both with that override and the stack's grants, and is stopped by a rollout that fails", async () => {
    const grants = { "privileged-scope": { enforcementLevel: "advisory" } };
    await writeFile(stack.grantsFile, JSON.stringify(grants));
    nodes.broken = true;
    nodes.started = [];
    const allowChangeFrom = { "network.backend": "ovs" };
    const rollout = { timeoutSeconds: 3 };
    await assertStopped({ ...mounted, ...unplugged, allowChangeFrom, rollout }, /The rollout stopped at node node1/);
    assert.deepEqual(nodes.started, ["libvirt@node1"]);
  });
}
