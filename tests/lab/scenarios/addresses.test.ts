import assert from "node:assert/strict";
import {
  capture,
  diagnoses,
  ensureDeployed,
  gatherVips,
  holders,
  isReady,
  keepalived,
  type Node,
  node1,
  node2,
  setSecondLink,
  sickNote,
  soleHolder,
  vips,
} from "../drivers";
import { waitFor } from "../../support/wait";

const gateways = [node1, node2];
const addresses = Object.values(vips).map(({ address }) => address);

async function oneHolderEach(expected?: Node) {
  for (const address of addresses) await soleHolder(address, expected);
}

describe("virtual addresses over IPv4 and IPv6, multicast and unicast", () => {
  const [holder, standby] = gateways;

  before(() => ensureDeployed());

  beforeEach(() => gatherVips(addresses, holder, standby));

  afterEach(async () => {
    for (const node of gateways) await setSecondLink(node, "up");
    for (const node of gateways) await keepalived.ready(node);
  });

  it("move when the holder's pod is deleted, and stay when it is back", async () => {
    await keepalived.replace(holder);

    await oneHolderEach(standby);
  });

  it("move when the holder loses its link", async () => {
    await setSecondLink(holder, "down");

    await oneHolderEach(standby);
    await keepalived.describes(holder, /in FAULT: interface eth1 has no carrier/);
  });

  it("move when the holder's health check fails", async () => {
    await keepalived.exec(holder, ["touch", sickNote]);
    try {
      await oneHolderEach(standby);
      await keepalived.until(holder, "to be unready", (pod) => !isReady(pod));
    } finally {
      await keepalived.exec(holder, ["rm", sickNote]);
    }
  });

  it("have two holders in a partition, and one again after it", async () => {
    await setSecondLink(holder, "partitioned");
    for (const address of addresses) {
      await waitFor(`both nodes to hold ${address}`, async () => (await holders(address)).length === 2);
    }
    await diagnoses("address-doubled", "addresses", /MASTER on node1, MASTER on node2/);

    await setSecondLink(holder, "up");

    await oneHolderEach();
  });
});

describe("virtual addresses at rest", () => {
  const [holder, standby] = gateways;
  // The standby is right to advertise after three intervals of silence, and a busy machine can stall the holder for one second.
  const patient = Object.fromEntries(Object.keys(vips).map((name) => [name, { advertSeconds: 2 }]));

  before(async () => {
    await ensureDeployed({ keepalived: { instances: patient } });
    await gatherVips(addresses, holder, standby);
  });

  it("have one holder, which alone advertises, to the group or to its peer", async () => {
    const destinations = ["224.0.0.18", "ff02::12", standby.secondAddress, standby.secondAddress6];

    await capture("proto 112", async (packets) => {
      for (const to of destinations) await waitFor(`adverts to ${to}`, async () => (await packets(`dst ${to}`)) > 8);
      assert.equal(await packets(`src ${standby.secondAddress} or src ${standby.secondAddress6}`), 0);
    });
    await oneHolderEach(holder);
  });
});
