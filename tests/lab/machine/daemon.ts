import { waitFor } from "../../support/wait";
import { inCgroups } from "./cgroups";
import { type Host, searchPath } from "./host";
import { type Command, run } from "./shell";

/** A long-running program on a host. Starting one that runs, or stopping one that does not, does nothing. */
export class Daemon {
  private readonly log: string;
  private readonly pidFile: string;

  /** The daemon has started once `check` succeeds on its host. */
  constructor(
    private readonly host: Host,
    private readonly name: string,
    private readonly command: Command,
    private readonly check: Command = ["true"],
  ) {
    this.log = `/var/log/lab/${name}.log`;
    this.pidFile = `/run/lab-${name}.pid`;
  }

  async start(): Promise<void> {
    await (this.host.platform.init === "systemd" ? this.startUnit() : this.startProcess());
    await waitFor(`${this.name} on ${this.host.name}`, () => this.host.run(this.check).then(() => true), 300);
  }

  /** `patience` is the seconds that it gets to end by itself. */
  async stop(patience = 3): Promise<void> {
    await this.host.run(
      this.host.platform.init === "systemd"
        ? ["systemctl", "stop", `lab-${this.name}`]
        : [
            "start-stop-daemon",
            "--stop",
            "--oknodo",
            `--retry=TERM/${patience}/KILL/30`,
            "--remove-pidfile",
            "--pidfile",
            this.pidFile,
          ],
    );
  }

  /** It may finish its work first. */
  async restart(): Promise<void> {
    await this.stop(60);
    await this.start();
  }

  /** Starts a second copy, and stops the first once `tookOver` has returned. Not under systemd. */
  async replace(tookOver: () => Promise<unknown>): Promise<void> {
    const old = new Daemon(this.host, `${this.name}-old`, this.command);
    await this.host.run(["mv", this.pidFile, old.pidFile]);
    await this.start();
    await tookOver();
    await old.stop(60);
  }

  async hangUp(): Promise<void> {
    await this.host.run(["start-stop-daemon", "--stop", "--signal=HUP", "--pidfile", this.pidFile]);
  }

  /** Runs `work` with the daemon stopped. */
  async whileStopped<T>(work: () => Promise<T>): Promise<T> {
    await this.stop();
    try {
      return await work();
    } finally {
      await this.start();
    }
  }

  private async startProcess(): Promise<void> {
    const launcher = ["start-stop-daemon", "--start", "--oknodo", "--background", "--output", this.log];
    const options = ["--make-pidfile", "--pidfile", this.pidFile, "--startas", "/usr/bin/env"];
    await run(inCgroups(this.host.name, this.host.enter([...launcher, ...options, "--", ...this.command])));
  }

  private async startUnit(): Promise<void> {
    const unit = `[Service]
      ExecStart=${this.command.join(" ")}
      ExecSearchPath=${searchPath}
      StandardOutput=append:${this.log}
      Delegate=yes
      KillMode=process
    `;
    await this.host.write(`/etc/systemd/system/lab-${this.name}.service`, unit);
    await this.host.run(["systemctl", "start", `lab-${this.name}`]);
  }
}
