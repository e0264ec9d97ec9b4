import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import {
  ensureDeployed,
  hypervisor,
  isHeld,
  kubectl,
  libvirt,
  node1,
  node2,
  nova,
  novaCompute,
  placement,
  schedulable,
  Server,
  setCpuRatio,
  up,
} from "../drivers";

const quiesce = async () =>
  JSON.parse(await novaCompute.exec(node1, ["python3", "-B", "/pod/ask_nova.py", "quiesce"])).answer;

describe("a node that goes quiet", () => {
  before(() => ensureDeployed());
  afterEach(() => Server.deleteAll());

  it("delays a request, and frees itself when whoever asked is gone", async () => {
    const server = await Server.boot(node1);
    await waitFor("quiet", async () => (await quiesce()).quiet);

    await server.act({ "os-stop": null });

    assert.ok(await isHeld(node1));
    assert.equal((await hypervisor(node1)).status, "enabled");
    assert.equal((await server.details())["OS-EXT-STS:task_state"], "powering-off");
    await server.settle("SHUTOFF");
    await schedulable(node1);
  });

  it("leaves a rebuild to the next nova, and an operator's disabling as it is", async () => {
    const server = await Server.boot(node1);
    const service = `/os-services/${(await hypervisor(node1)).service.id}`;
    await waitFor("quiet", async () => (await quiesce()).quiet);
    await server.act({ rebuild: { imageRef: (await server.details()).image.id } });
    await nova.send("PUT", service, { status: "disabled", disabled_reason: "a new fan" });
    try {
      await novaCompute.replace(node1);

      await server.settle("ACTIVE");
      assert.deepEqual([(await hypervisor(node1)).status, await isHeld(node1)], ["disabled", true]);
    } finally {
      await nova.send("PUT", service, { status: "enabled" });
    }
    await schedulable(node1);
  });

  for (const workload of [novaCompute, libvirt]) {
    it(`finishes a resize when ${workload.name}'s pods are deleted by hand`, async () => {
      await schedulable(node2);
      const server = await Server.boot(node1);
      await server.act({ resize: { flavorRef: "other" } });
      await waitFor("the resize to begin", async () =>
        /resize_(migrat|finish)/.test((await server.details())["OS-EXT-STS:task_state"]),
      );

      await kubectl(["delete", "pods", `--selector=${workload.selector}`]);

      await server.settle("VERIFY_RESIZE");
      await Promise.all([node1, node2].map(schedulable));
    });
  }
});

describe("a host in Placement", () => {
  const provider = async () => `/resource_providers/${(await schedulable(node1)).id}`;
  const read = async (part: string) => placement.get<Record<string, never>>(`${await provider()}/${part}`);
  const custom = async () => (await read("traits")).traits.filter((name) => name.startsWith("CUSTOM_")).sort();

  async function setTraits(change: (traits: string[]) => string[]) {
    const found = await read("traits");
    await placement.send("PUT", `${await provider()}/traits`, { ...found, traits: change(found.traits) });
  }

  before(() => ensureDeployed());
  after(async () => {
    await setTraits((traits) => traits.filter((name) => !name.startsWith("CUSTOM_")));
    await setCpuRatio(node1);
  });

  it("keeps a tenth of its memory back", async () => {
    const { total, reserved } = (await read("inventories")).inventories.MEMORY_MB;
    assert.equal(reserved, Math.max(2048, Math.floor(total / 10)));
  });

  it("loses a ratio and a trait that the stack drops, and keeps an operator's", async () => {
    await up({ nova: { allocationRatios: { ram: 1.5 }, traits: ["CUSTOM_OURS"] } });
    await placement.send("PUT", "/traits/CUSTOM_THEIRS");
    await setTraits((traits) => [...traits, "CUSTOM_THEIRS"]);
    await setCpuRatio(node1, 6);
    assert.deepEqual(await custom(), ["CUSTOM_OURS", "CUSTOM_THEIRS"]);
    assert.equal((await read("inventories")).inventories.MEMORY_MB.allocation_ratio, 1.5);

    await up();

    const { MEMORY_MB, VCPU } = (await read("inventories")).inventories;
    assert.deepEqual([MEMORY_MB.allocation_ratio, VCPU.allocation_ratio], [1, 6]);
    assert.deepEqual(await custom(), ["CUSTOM_THEIRS"]);
  });

  it("is held while a stopped rollout leaves it broken", async () => {
    const broken = { nova: { reservedMemoryMiB: 2 ** 29 }, rollout: { nodesAtOnce: 1 } };
    await assert.rejects(up(broken), /stopped at node node1/);
    assert.deepEqual([await isHeld(node1), await isHeld(node2)], [true, false]);

    await up();
    assert.equal(await isHeld(node1), false);
  });
});
