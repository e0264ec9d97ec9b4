import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import getPort from "get-port";
import { certManager, kubernetesBinaries, kubernetesVersion } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { waitFor } from "./wait";

export interface ControlPlaneOptions {
  version?: string;
  /** More flags for kube-controller-manager. */
  controllerFlags?: Flags;
  /** Runs kube-scheduler too. */
  scheduler?: boolean;
}

type Flags = Record<string, string | number | boolean>;

/** etcd, kube-apiserver, the controller manager and cert-manager, on free loopback ports, with state in one folder. */
export class ControlPlane {
  readonly kubeconfig: string;
  readonly version: string;
  private binaries = "";
  private controllers?: ChildProcess;
  private certManager?: ChildProcess;
  private readonly daemons: ChildProcess[] = [];

  constructor(
    private readonly directory: string,
    private readonly context: string,
    private readonly options: ControlPlaneOptions = {},
  ) {
    this.version = options.version ?? kubernetesVersion;
    this.kubeconfig = join(directory, "kubeconfig");
  }

  async start(): Promise<void> {
    const [binaries, { binary, crds }] = await Promise.all([kubernetesBinaries(this.version), certManager()]);
    this.binaries = binaries;
    process.once("exit", () => {
      for (const daemon of this.daemons) daemon.kill("SIGKILL");
    });
    await this.startApiServer(await this.startEtcd());
    // The definitions have fields that Kubernetes 1.29 does not know.
    await this.kubectl(["create", "--validate=warn", "--filename", crds]);
    await waitFor("cert-manager's definitions", () =>
      this.kubectl(["wait", "--for=condition=Established", "crd", "--all"]),
    );
    this.certManager = this.launch(binary, {});
    this.startControllers();
    if (this.options.scheduler) this.launch(join(binaries, "kube-scheduler"), this.asOnlyOne);
    await this.until("the controller manager", () => this.kubectl(["get", "serviceaccount", "default"]));
  }

  async stop(): Promise<void> {
    const running = this.daemons.filter((daemon) => daemon.kill("SIGKILL"));
    await Promise.all(running.map((daemon) => once(daemon, "exit")));
  }

  async kubectl(args: string[], input?: string): Promise<string> {
    const scope = ["--kubeconfig", this.kubeconfig, "--cache-dir", join(this.directory, "kubectl")];
    return run(join(this.binaries, "kubectl"), [...scope, ...args], { input });
  }

  /** Runs `action` while cert-manager is frozen, so that whatever waits for it goes on waiting. */
  async withoutCertManager<T>(action: () => Promise<T>): Promise<T> {
    this.certManager?.kill("SIGSTOP");
    return action().finally(() => this.certManager?.kill("SIGCONT"));
  }

  /** Runs `action` with no controller at work. Those that start afterwards first read all that it has made. */
  async withoutControllers(action: () => Promise<void>): Promise<void> {
    if (this.controllers?.kill("SIGKILL")) await once(this.controllers, "exit");
    await action();
    this.startControllers();
  }

  private get asOnlyOne(): Flags {
    return { kubeconfig: this.kubeconfig, "secure-port": 0, "leader-elect": false };
  }

  private startControllers(): void {
    this.controllers = this.launch(join(this.binaries, "kube-controller-manager"), {
      ...this.asOnlyOne,
      "service-account-private-key-file": "accounts.key",
      // No kubelet reports here, so that controller would taint every Node that a test makes.
      controllers: "*,-node-lifecycle-controller",
      // As in a large cluster. The default of 20 would set the pace of a benchmark.
      "kube-api-qps": 500,
      "kube-api-burst": 500,
      ...this.options.controllerFlags,
    });
  }

  private async startEtcd(): Promise<string> {
    const url = `http://127.0.0.1:${await freePort()}`;
    this.launch(join(this.binaries, "etcd"), {
      "data-dir": "etcd",
      "unsafe-no-fsync": true,
      "listen-client-urls": url,
      "advertise-client-urls": url,
      "listen-peer-urls": `http://127.0.0.1:${await freePort()}`,
    });
    return url;
  }

  private async startApiServer(etcd: string): Promise<void> {
    const [port, token] = [await freePort(), randomUUID()];
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    await writeFile(join(this.directory, "accounts.key"), privateKey.export({ type: "pkcs8", format: "pem" }));
    await writeFile(join(this.directory, "tokens.csv"), `${token},admin,admin,system:masters\n`);
    this.launch(join(this.binaries, "kube-apiserver"), {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "cert-dir": ".",
      "token-auth-file": "tokens.csv",
      "authorization-mode": "RBAC",
      "allow-privileged": true,
      "service-cluster-ip-range": "192.0.2.0/24",
      "service-account-key-file": "accounts.key",
      "service-account-signing-key-file": "accounts.key",
      "service-account-issuer": "https://kubernetes.default.svc",
      // Every five minutes it would list all objects twice, which a benchmark would count as a client's lists.
      ...(Number(this.version.split(".")[1]) >= 34 && { "feature-gates": "DetectCacheInconsistency=false" }),
    });
    await this.until("the API server", async () => {
      await this.writeKubeconfig(`https://127.0.0.1:${port}`, token);
      return this.kubectl(["get", "--raw", "/readyz"]);
    });
  }

  private async writeKubeconfig(server: string, token: string): Promise<void> {
    // Embedded, because Pulumi's provider does not resolve a relative path.
    const authority = await readFile(join(this.directory, "apiserver.crt"), "base64");
    const name = this.context;
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name, cluster: { server, "certificate-authority-data": authority } }],
      users: [{ name: "admin", user: { token } }],
      contexts: [{ name, context: { cluster: name, user: "admin" } }],
      "current-context": name,
    };
    await writeFile(this.kubeconfig, JSON.stringify(kubeconfig));
  }

  private launch(program: string, flags: Flags): ChildProcess {
    const log = openSync(this.logOf(program), "w");
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${String(value)}`);
    const env = { ...process.env, KUBECONFIG: this.kubeconfig };
    const daemon = spawn(program, args, { cwd: this.directory, env, stdio: ["ignore", log, log] });
    this.daemons.push(daemon);
    return daemon;
  }

  /** Waits for a daemon to serve, and fails at once with the log of any that has exited. */
  private async until(what: string, serving: () => Promise<string>): Promise<void> {
    const exited = () => this.daemons.find((daemon) => daemon.exitCode !== null)?.spawnfile;
    await waitFor(what, () => exited() ?? serving(), 180);
    const program = exited();
    if (program) throw new Error(`${program} exited:\n${readFileSync(this.logOf(program), "utf8").slice(-4000)}`);
  }

  private logOf(program: string): string {
    return join(this.directory, `${basename(program)}.log`);
  }
}

function freePort(): Promise<number> {
  return getPort({ host: "127.0.0.1" });
}
