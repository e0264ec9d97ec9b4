import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { Agent, request } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ControlPlane, type ControlPlaneOptions } from "./control-plane";

/** A cluster for one test file to spoil, behind a proxy that records the program's own calls. */
export class SpareCluster {
  readonly context = "spare";
  private readonly directory = mkdtempSync(join(tmpdir(), "openstack-compute-spare-"));
  private readonly controlPlane: ControlPlane;
  private readonly proxy = createServer();
  /** For `cluster.kubeconfig`: the direct route, and the one through the proxy. */
  readonly kubeconfig: string;
  readonly proxied = join(this.directory, "proxied");
  url = "";
  calls: { path: string; accept: string }[] = [];
  /** What the proxy answers itself, by path. */
  answers: Record<string, object> = {};

  /** Ends whatever still calls the cluster. */
  beforeStop?: () => Promise<void>;

  /** Call it inside `describe`: it adds the hooks that start and stop the cluster. */
  constructor(readonly options: ControlPlaneOptions = {}) {
    this.controlPlane = new ControlPlane(this.directory, this.context, options);
    this.kubeconfig = this.controlPlane.kubeconfig;
    before(async () => {
      await this.controlPlane.start();
      await this.startProxy();
    });
    after(async () => {
      await this.beforeStop?.();
      this.proxy.close().closeAllConnections();
      await this.controlPlane.stop();
      await rm(this.directory, { recursive: true });
    });
  }

  kubectl(...args: string[]): Promise<string> {
    return this.controlPlane.kubectl(args);
  }

  create(...items: object[]): Promise<string> {
    return this.controlPlane.kubectl(["create", "-f-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  }

  /** A kubeconfig for the bearer of a token. */
  async kubeconfigFor(token: string): Promise<string> {
    const file = join(this.directory, "bearer");
    const admin = JSON.parse(await readFile(this.kubeconfig, "utf8"));
    await writeFile(file, JSON.stringify({ ...admin, users: [{ name: "admin", user: { token } }] }));
    return file;
  }

  private async startProxy(): Promise<void> {
    const admin = JSON.parse(await readFile(this.kubeconfig, "utf8"));
    const { server, "certificate-authority-data": authority } = admin.clusters[0].cluster;
    const agent = new Agent({ ca: atob(authority), keepAlive: true });
    this.proxy.on("request", (incoming, outgoing) => {
      const { url: path = "", method } = incoming;
      const headers = { ...incoming.headers, authorization: `Bearer ${admin.users[0].user.token}` };
      if (headers["user-agent"] === "openstack-compute") this.calls.push({ path, accept: headers.accept ?? "" });
      if (this.answers[path]) return void outgoing.end(JSON.stringify(this.answers[path]));
      const forwarded = request(server + path, { agent, method, headers }, (answer) => {
        answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
      });
      incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
    });
    await once(this.proxy.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.proxy.address() as AddressInfo).port}`;
    const clusters = [{ name: this.context, cluster: { server: this.url, "insecure-skip-tls-verify": true } }];
    await writeFile(this.proxied, JSON.stringify({ ...admin, clusters }));
  }
}
