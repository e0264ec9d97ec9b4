// What the guest of files/guest says on its console, and the shell on its TCP port.
import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import type { Command } from "../machine/shell";

export interface Disk {
  /** Such as vdb. */
  name: string;
  /** For a Cinder volume, the first 20 characters of its id. */
  serial: string;
  bytes: number;
  /** The last block that was on the disk when this boot first saw it, and whether a shutdown had written that one. */
  found: number;
  ending: "none" | "clean" | "unclean" | "unreadable";
  /** The last block that the disk has acknowledged. There are four a second. */
  count: number;
  /** The count at the last check of all that the disk should hold. There is one every five seconds. */
  checked: number;
}

/** The last boot in a console's output. */
export interface Report {
  boot: string;
  disks: Disk[];
  /** Those that have a lease. After a migration, the guest takes five seconds to name them all. */
  cards: { name: string; address: string; mtu: number }[];
  /** The lines that tell of a mismatch or an I/O error, in any boot. */
  errors: string[];
  poweredOff: boolean;
}

type Line = Partial<Record<string, string>>;

function diskOf({ disk = "", serial = "", bytes, found, ending, count, checked }: Line): Disk {
  const numbers = { bytes: Number(bytes), found: Number(found), count: Number(count), checked: Number(checked) };
  return { name: disk, serial, ending: ending as Disk["ending"], ...numbers };
}

export function parseConsole(output: string): Report {
  // Whole lines only: the guest may be in the middle of the last.
  const texts = output.match(/guest boot=\w+ .*(?=\r*\n)/g) ?? [];
  const all = texts.map((text) => Object.fromEntries(text.split(" ").map((word) => word.split("="))) as Line);
  const boot = all.at(-1)?.boot;
  assert.ok(boot, `the guest has said nothing yet; its console ends: ${output.slice(-500)}`);
  const lines = all.filter((line) => line.boot === boot);
  const latest = (key: string, event: string): Line[] => {
    const known = lines.filter((line) => line[key] && (line.event === event || line.event === "unplugged"));
    return [...new Map(known.map((line) => [line[key], line])).values()].filter((line) => line.event === event);
  };
  return {
    boot,
    disks: latest("disk", "status")
      .map(diskOf)
      .sort((a, b) => a.name.localeCompare(b.name)),
    cards: latest("card", "lease").map(({ card = "", address = "", mtu }) => ({
      name: card,
      address,
      mtu: Number(mtu),
    })),
    errors: texts.filter((text) => /event=ERROR|errors=[1-9]/.test(text)),
    poweredOff: lines.some(({ event }) => event === "poweroff"),
  };
}

/** A guest, as its console shows it. `read` returns the console's log, from wherever the guest now runs. */
export class GuestConsole {
  constructor(private readonly read: () => Promise<string>) {}

  /** Waits until `find` returns something, and fails at once if the guest has reported an error. */
  async until<T>(what: string, find: (report: Report) => T | undefined | false, seconds = 180): Promise<T> {
    const look = async (): Promise<{ errors: string[]; found: T | undefined | false } | false> => {
      const report = parseConsole(await this.read());
      const found = find(report);
      return (report.errors.length > 0 || Boolean(found)) && { errors: report.errors, found };
    };
    const { errors, found } = await waitFor(what, look, seconds);
    assert.deepEqual(errors.slice(0, 5), [], "the guest lost a write, or could not reach a disk");
    return found as T;
  }

  /** Waits until the guest writes to its first disk, in another boot than `before`. */
  booted(before?: Report): Promise<Report> {
    return this.until("the guest to boot", (now) => now.boot !== before?.boot && now.disks.length > 0 && now);
  }

  /** Waits until the guest writes to a Cinder volume. */
  volume(id: string): Promise<Disk> {
    return this.until(`the guest to write to volume ${id}`, ({ disks }) =>
      disks.find(({ serial }) => serial === id.slice(0, 20)),
    );
  }

  /** The boot of `before` goes on, and on each of its disks has read back all that it wrote up to now. */
  async assertUndisturbed(before: Report): Promise<Report> {
    const start = await this.booted();
    const hasChecked = (now: Report, { name, count }: Disk): boolean => {
      const written = Math.max(count, start.disks.find((disk) => disk.name === name)?.count ?? 0);
      return now.disks.some((disk) => disk.name === name && disk.checked > written);
    };
    const after = await this.until(
      "the guest to read back its disks",
      (now) => (now.boot !== before.boot || before.disks.every((disk) => hasChecked(now, disk))) && now,
    );
    assert.equal(after.boot, before.boot, "the guest was restarted");
    return after;
  }

  /** The guest has booted anew, after a shutdown that reached each disk of `before` and lost nothing. */
  async assertRestartedCleanly(before: Report): Promise<Report> {
    const after = await this.until(
      "the guest to boot again with all its disks",
      (now) => now.boot !== before.boot && now.disks.length >= before.disks.length && now,
    );
    for (const { name, serial, count } of before.disks) {
      const disk = after.disks.find((now) => (serial ? now.serial === serial : now.name === name));
      assert.equal(disk?.ending, "clean", `${name} did not see a shutdown`);
      assert.ok(disk.found > count, `${name} had block ${count}, and now ends at ${disk.found}`);
    }
    return after;
  }
}

/** A guest's root shell, reached from a host that has a route to its address. */
export class GuestShell {
  constructor(
    private readonly from: { run(command: Command, input?: string): Promise<string> },
    private readonly address: string,
  ) {}

  /** Runs a script for busybox's sh that must succeed, and returns what it printed. */
  async sh(script: string): Promise<string> {
    const client = ["timeout", "60", "bash", "-c", 'exec 3<>"/dev/tcp/$0/23" && cat >&3 && cat <&3', this.address];
    const output = await this.from.run(client, `(set -e\n${script}\n) </dev/null 2>&1; echo "status $?"; exit\n`);
    assert.ok(output.endsWith("status 0"), `${script} failed in the guest ${this.address}: ${output}`);
    return output.slice(0, -"status 0".length).trim();
  }

  /** Has the guest ping an address five times a second from now on. The function returned ends that, and counts. */
  async ping(target: string): Promise<() => Promise<{ sent: number; lost: number }>> {
    const log = `/run/ping-${target}`;
    await waitFor(`${this.address} to reach ${target}`, () => this.sh(`ping -c 1 -W 2 ${target}`));
    const pid = await this.sh(`setsid ping -i 0.2 ${target} >${log} 2>&1 & echo $!`);
    const answered = async (): Promise<Set<number>> =>
      new Set((await this.sh(`cat ${log}`)).match(/(?<=seq=)\d+(?= )/g)?.map(Number));
    return async () => {
      // Counting up to an answer that is still to come leaves out no ping, and takes none on its way for lost.
      const { size } = await answered();
      const numbers = await waitFor(`${target} to answer ${this.address} again`, async () => {
        const now = await answered();
        return now.size > size && now;
      });
      await this.sh(`kill ${pid}`);
      const sent = Math.max(...numbers) + 1;
      return { sent, lost: sent - numbers.size };
    };
  }
}
