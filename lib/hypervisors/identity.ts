// Which of nova's hosts a node is. nova keeps a host's id on its node, so the node is asked. Another cloud's credentials
// cannot match that id, as they could a name. Names and addresses only say whom to ask first, unless the node is dead.
import type { V1Node } from "@kubernetes/client-node";
import { groups } from "../groups";
import { mayBeSame, shortName } from "../host-names";
import { isReady } from "../kube/pods";
import { type Hypervisor, isCellDown } from "../openstack/nova";
import { mapAtOnce } from "../at-once";
import { script } from "../workload/containers";
import type { Machine } from "./list";
import { ask, briefSeconds, nodesAskedAtOnce, patientSeconds } from "./pods";
import type { Site } from "./site";

/** A node, with what nova calls it. */
export interface Host {
  machine: Machine;
  /** Of its hypervisor, and of its provider in Placement. */
  id: string;
  /** Of its service. */
  name: string;
}

const mostWitnesses = 5;

export class Identities {
  private readonly ids = new Map<Machine, Promise<string>>();
  private readonly byShortName: Map<string, Machine[]>;
  private readonly byAddress = new Map<string, Machine>();
  /** By a hypervisor's name. Each guest's choice of a host asks for all of them. */
  private readonly namesakes = new Map<string, Machine | undefined>();
  private listed?: Promise<Hypervisor[]>;
  /** It lacks all addresses, and the silent hosts of a cell that is down. */
  private isListPartial = false;
  private everyNode?: Promise<Map<string, Machine>>;

  constructor(
    private readonly site: Site,
    private readonly machines: Machine[],
  ) {
    this.byShortName = new Map(
      groups(machines, ({ node }) => shortName(node)).map((all) => [shortName(all[0].node), all]),
    );
    for (const machine of machines) for (const one of addressesOf(machine.object)) this.byAddress.set(one, machine);
  }

  async hostOn(machine: Machine, seconds = patientSeconds): Promise<Host> {
    const id = await this.idOf(machine, seconds);
    const name = await this.nameOf(machine, id);
    if (!name)
      throw new Error(`nova knows no hypervisor ${id}; is it in a cell, and are the credentials for this cloud?`);
    return { machine, id, name };
  }

  /** All of the cloud's that can be known, the stack's or not. */
  hypervisors(): Promise<Hypervisor[]> {
    this.listed ??= this.list().catch((error: unknown) => {
      this.listed = undefined;
      throw error;
    });
    return this.listed;
  }

  /** The node that says it is this hypervisor. There is none for a host that is not the stack's, or does not answer. */
  async machineOf(hypervisor: Hypervisor): Promise<Machine | undefined> {
    const likely = this.likelyMachineOf(hypervisor);
    if (likely && (await this.idOf(likely).catch(() => undefined)) === hypervisor.id) return likely;
    return (await this.askEveryNode()).get(hypervisor.id);
  }

  /** A guess, on which nothing that could harm a guest may rest. */
  likelyMachineOf({ name, address = "" }: Hypervisor): Machine | undefined {
    if (!this.namesakes.has(name)) {
      const namesake = this.byShortName.get(shortName(name))?.find(({ node }) => mayBeSame(name, node));
      this.namesakes.set(name, namesake);
    }
    return this.namesakes.get(name) ?? this.byAddress.get(address);
  }

  /** For a node that cannot be asked: by its name and, where that leaves none or several, by its address. */
  async hypervisorOfSilent(node: string, object?: V1Node): Promise<Hypervisor | undefined> {
    const all = await this.hypervisors();
    const namesakes = all.filter(({ name }) => mayBeSame(name, node));
    const atAddress = (namesakes.length > 0 ? namesakes : all).filter(({ address = "" }) =>
      addressesOf(object).includes(address),
    );
    const found = atAddress.length > 0 ? atAddress : namesakes;
    if (found.length > 1)
      throw new Error(`it could be any of nova's hosts ${found.map(({ host }) => host).join(", ")}`);
    if (found.length === 0 && this.isListPartial) {
      throw new Error(
        "nova cannot list its hypervisors, as when a cell is down, and none that is known has this node's name",
      );
    }
    return found[0];
  }

  /** The same for one that is about to be changed, and so must be in this cloud. */
  async hostOfSilent(machine: Machine): Promise<Host> {
    const isOwn = await this.isOwnCloud(machine.node);
    if (isOwn === false)
      throw new Error("nova knows no other hypervisor of this stack; are the credentials for this cloud?");
    if (!isOwn) throw new Error("no other hypervisor of the stack answers, so the credentials may be another cloud's");
    const hypervisor = await this.hypervisorOfSilent(machine.node, machine.object);
    if (!hypervisor) throw new Error("nova has no hypervisor with this node's name or address");
    return { machine, id: hypervisor.id, name: hypervisor.host };
  }

  /** Another cloud may have a host of the same name, but none with the id of a neighbour. Not known without neighbours. */
  async isOwnCloud(silent: string): Promise<boolean | undefined> {
    const neighbours = this.machines.filter(({ node, object }) => node !== silent && isReady(object));
    let answer: boolean | undefined;
    for (const machine of neighbours.slice(0, mostWitnesses)) {
      const id = await this.idOf(machine).catch(() => undefined);
      if (id) answer = (await this.hypervisors()).some((one) => one.id === id);
      if (answer) break;
    }
    return answer;
  }

  private idOf(machine: Machine, seconds = briefSeconds): Promise<string> {
    const read = async (): Promise<string> => {
      const command = ["cat", "/var/lib/nova/compute_id"];
      return (await ask(this.site, machine, { role: "virtualization", command, seconds })).trim();
    };
    const id = this.ids.get(machine)?.catch(read) ?? read();
    this.ids.set(machine, id);
    return id;
  }

  private async nameOf(machine: Machine, id: string): Promise<string | undefined> {
    const listed = (await this.listed?.catch(() => undefined))?.find((one) => one.id === id);
    if (listed) return listed.host;
    try {
      return (await this.site.cloud.nova.hypervisor(id))?.host;
    } catch (error) {
      if (!isCellDown(error)) throw error;
      const isKnown = (await this.site.cloud.placement.roots(id)).some((one) => one.id === id);
      return isKnown ? this.askName(machine) : undefined;
    }
  }

  private async askName(machine: Machine): Promise<string> {
    const command = script("ask_nova.py", "host");
    const reply = await ask(this.site, machine, { role: "compute", command, seconds: briefSeconds });
    const { answer, error } = JSON.parse(reply) as { answer?: { host: string } | null; error?: string };
    if (!answer)
      throw new Error(`its nova-compute does not say what its host is called: ${error ?? "it has not started"}`);
    return answer.host;
  }

  private async list(): Promise<Hypervisor[]> {
    try {
      return await this.site.cloud.nova.hypervisors();
    } catch (error) {
      if (!isCellDown(error)) throw error;
      this.site.report("nova cannot list its hypervisors, as when a cell is down; asking Placement and the nodes");
      this.isListPartial = true;
      return this.listWithoutNova();
    }
  }

  /** A provider has its hypervisor's id and name, but not the name of its service. */
  private async listWithoutNova(): Promise<Hypervisor[]> {
    const { nova, placement } = this.site.cloud;
    const [providers, services, nodes] = await Promise.all([placement.roots(), nova.services(), this.askEveryNode()]);
    const found = await mapAtOnce(nodesAskedAtOnce, providers, async ({ id, name }): Promise<Hypervisor[]> => {
      const machine = nodes.get(id);
      const namesakes = machine ? [] : services.filter(({ host }) => mayBeSame(host, name));
      const host = machine ? await this.askName(machine).catch(() => undefined) : namesakes[0]?.host;
      return host && namesakes.length <= 1 ? [{ id, name, host }] : [];
    });
    return found.flat();
  }

  /** By their ids. */
  private askEveryNode(): Promise<Map<string, Machine>> {
    const askOne = (machine: Machine): Promise<[string, Machine][]> =>
      this.idOf(machine).then(
        (id) => [[id, machine]],
        () => [],
      );
    return (this.everyNode ??= mapAtOnce(nodesAskedAtOnce, this.machines, askOne).then((all) => new Map(all.flat())));
  }
}

const addressesOf = (node?: V1Node): string[] => node?.status?.addresses?.map(({ address }) => address) ?? [];
