// What a node's pods answer about guests and their disks: the truth, whatever nova has on record.
import type { FakeCloud } from ".";
import { type FakeHost, type FakeServer, hasOwnDisks, idOf, isCeph, storeOf } from "./model";

interface Image {
  name: string;
  ceph?: string;
  pool?: string;
}

export type Question = "identity" | "name" | "domains" | "storage" | "affinity";

/** Ceph keeps the watch of a client that has fallen silent for this long. */
const watchSeconds = 30;

export function questionIn(command: string[]): Question | undefined {
  const marks: [Question, RegExp][] = [
    ["identity", /^cat .*compute_id$/],
    ["name", /ask_nova\.py host$/],
    ["domains", /tpmSecret/],
    ["storage", /watchers_list/],
    ["affinity", /affinity\.py/],
  ];
  return marks.find(([, mark]) => mark.test(command.join(" ")))?.[0];
}

export function answerOf(cloud: FakeCloud, host: FakeHost, container: string, command: string[]): string {
  const answers: Record<Question, () => string> = {
    identity: () => `${idOf(host)}\n`,
    name: () => lines([{ answer: { host: host.name } }]),
    // nova's container has only libvirt's runtime files.
    domains: () => lines(domainsOn(cloud, host).filter(({ running }) => running || container === "libvirt")),
    storage: () => lines(findingsOf(cloud, host, command.at(-2) ?? "")),
    affinity() {
      if (host.isOld) throw new Error("python3: can't open file '/pod/affinity.py'");
      for (const group of command.slice(command.findIndex((word) => word.endsWith("affinity.py")) + 1))
        host.expectedGroups.add(group);
      return "";
    },
  };
  return answers[questionIn(command) ?? "identity"]();
}

const lines = (all: object[]): string => all.map((one) => `${JSON.stringify(one)}\n`).join("");

function domainsOn(cloud: FakeCloud, { domains }: FakeHost): { running: boolean }[] {
  return [...domains].map(([id, state]) => {
    const { domain, port } = cloud.servers.get(id) ?? {};
    const running = state !== "stopped";
    const ports = { hasDevice: port === "direct-physical", hasDirectPort: port === "direct" };
    const plain = { tpmSecret: null, ...ports, hasEncryptedMemory: false, encryptedVolumes: [], cephKeys: {} };
    return {
      id,
      name: `instance-${id}`,
      running,
      isHalfMigrated: state === "incoming",
      qemu: running ? "10.0.2" : null,
      mayOfferTls13: false,
      roms: [],
      ...plain,
      ...domain,
    };
  });
}

function findingsOf(cloud: FakeCloud, host: FakeHost, question: string): object[] {
  const { images, folders } = JSON.parse(question) as { images: Image[]; folders: string[] };
  const ofImages = images.flatMap(({ name, ...place }): object[] => {
    const users = usersOf(cloud, { name, ...place });
    if (!users) return [{ missing: name, ...place }];
    const by = cloud.hosts
      .filter((one) => users.some(({ id }) => isWatching(cloud, one, id)))
      .map(({ address }) => `${address}:0/1`);
    return by.length > 0 ? [{ open: name, by }] : [];
  });
  const isShared = (server?: FakeServer): boolean =>
    server !== undefined &&
    hasOwnDisks(server) &&
    host.share !== undefined &&
    !isCeph(host.disks) &&
    server.store === storeOf(host);
  return [...ofImages, ...folders.filter((id) => isShared(cloud.servers.get(id))).map((shared) => ({ shared }))];
}

/** Nothing if Ceph has no such image. */
function usersOf(cloud: FakeCloud, { name, ceph, pool }: Image): FakeServer[] | undefined {
  if (!pool) {
    const volume = name.replace(/^volume-/, "");
    return cloud.volumes.has(volume)
      ? [...cloud.servers.values()].filter(({ volumes }) => volumes.includes(volume))
      : undefined;
  }
  const [, id = "", suffix = ""] = /^(.*)_(disk.*)$/.exec(name) ?? [];
  const server = cloud.servers.get(id);
  if (server?.store !== ["ceph", ceph, pool].join()) return undefined;
  const has: Record<string, unknown> = {
    disk: !server.bootsFromVolume,
    "disk.eph0": server.ephemeralGiB,
    "disk.config": server.hasConfigDrive,
  };
  return has[suffix] ? [server] : undefined;
}

function isWatching(cloud: FakeCloud, { domains, offSince, hungSince = offSince }: FakeHost, id: string): boolean {
  if (hungSince === undefined) return (domains.get(id) ?? "stopped") !== "stopped";
  return domains.has(id) && cloud.server(id).state !== "SHUTOFF" && Date.now() < hungSince + watchSeconds * 1000;
}
