import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { KubernetesObject } from "@kubernetes/client-node";
import { pulumiEnvironment } from "../../tools/toolchain";
import { ControlPlane } from "./control-plane";

const context = "loopback";
const directory = mkdtempSync(join(tmpdir(), "openstack-compute-cluster-"));
const controlPlane = new ControlPlane(directory, context);

/** The cluster that all tests of the engine tier share, each in namespaces of its own. It has no kubelets. */
export const cluster = {
  context,
  /** For `Stack.create({ env })`. */
  env: { KUBECONFIG: controlPlane.kubeconfig },

  /** Returns standard output; a refusal throws, with the server's message. */
  kubectl: (...args: string[]) => controlPlane.kubectl(args),

  withoutCertManager: <T>(action: () => Promise<T>) => controlPlane.withoutCertManager(action),

  /** Applies objects on the server's side. Flags such as `--dry-run=server` and `--as` pass through. */
  async apply(objects: object[], ...flags: string[]): Promise<string> {
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
    return controlPlane.kubectl(["apply", "--server-side", "--filename=-", ...flags], list);
  },

  /** Creates an object, for an identity that may not patch. */
  create: (object: object, ...flags: string[]) =>
    controlPlane.kubectl(["create", "--filename=-", ...flags], JSON.stringify(object)),

  /** One object, such as `daemonset/compute-exporter`, or undefined if there is none. */
  async get<T = KubernetesObject>(namespace: string, reference: string): Promise<T | undefined> {
    const text = await cluster.kubectl("get", reference, "--namespace", namespace, "--ignore-not-found", "-o=json");
    return text ? (JSON.parse(text) as T) : undefined;
  },

  /** All objects of the comma-separated kinds. */
  async list<T = KubernetesObject>(namespace: string, kinds: string): Promise<T[]> {
    const text = await cluster.kubectl("get", kinds, "--namespace", namespace, "-o=json");
    return (JSON.parse(text) as { items: T[] }).items;
  },
};

export async function startCluster(): Promise<void> {
  // An interrupt must go through `exit`, whose listeners end the daemons and a running `pulumi`.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  await pulumiEnvironment();
  await controlPlane.start();
}

export async function stopCluster(): Promise<void> {
  await controlPlane.stop();
  await rm(directory, { recursive: true });
}

export const mochaHooks: Mocha.RootHookObject = {
  async beforeAll(this: Mocha.Context) {
    this.timeout(0); // A first run builds the toolchain.
    await startCluster();
  },
  afterAll: stopCluster,
};
