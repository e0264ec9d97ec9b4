import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../support/wait";
import {
  apiServer,
  cutOff,
  discharge,
  enlist,
  ensureDeployed,
  kubectl,
  node1,
  node2,
  node3,
  nodes,
  rabbitmq,
  reconnect,
  schedulable,
} from "../drivers";
import { bmcOf, bmcSettings, connectBmcs, pointAt } from "../drivers/bmcs";
import {
  evacuationsOf,
  missedByCeph,
  missedByKubernetes,
  missedByNova,
  outOfService,
  restoreFleet,
  taintsOf,
} from "../drivers/outages";
import { Residents } from "../drivers/residents";
import { deployWatch, leader, metric, placeWatch, watchSays } from "../drivers/watch";
import { assertAwake, watched } from "../drivers/watched";

const allReady = () => kubectl(["wait", "--for=condition=Ready", "--timeout=3m", "--all", "nodes"]);

describe("computectl watch, in doubt", () => {
  before(async () => {
    await connectBmcs();
    await restoreFleet();
    await deployWatch({ bmc: bmcSettings("redfish") });
    await enlist(node3);
  });

  after(async () => {
    await connectBmcs();
    await restoreFleet();
    await ensureDeployed();
    await discharge(node3);
  });

  // Each case cuts off more, and so waits only for what the one before it has not.
  describe("of a host with power", () => {
    let guests: Residents;

    before(async () => {
      await placeWatch(node1, node3);
      guests = await Residents.boot(node2, 1);
    });

    it("leaves one that is cut off from Kubernetes only", () =>
      watched({}, async () => {
        await cutOff(node2, "Kubernetes");
        await missedByKubernetes(node2);

        await watchSays(node2, /^NotFenced: .*nova lists it as up/);
        await guests.assertUndisturbed();
      }));

    it("leaves one that is cut off from Kubernetes and nova while its guests run", () =>
      watched({}, async () => {
        await cutOff(node2, "Kubernetes", "RabbitMQ");
        await Promise.all([missedByKubernetes(node2), missedByNova(node2)]);

        await watchSays(node2, /^NotFenced: .*open in Ceph/);
        await guests.assertUndisturbed();
      }));

    it("leaves one that is cut off from everything while its BMC is another host's, and fences it by a slow one that says off late", () =>
      watched({ actions: ["node2 Fenced", "node2 Evacuating", "node2 Evacuated"], fenced: node2 }, async () => {
        await pointAt(node2, node3);
        await cutOff(node2, "everything");
        await Promise.all([missedByKubernetes(node2), missedByNova(node2), missedByCeph(guests.servers[0])]);
        await watchSays(node2, /^NotFenced: .*another machine/);
        // Time for it to look again, now that nothing but the BMC speaks against fencing.
        await assertAwake(node3);
        assert.ok(node2.running);

        await bmcOf(node2).misbehave({ slowSeconds: 2, lateSeconds: 15 });
        await pointAt(node2, node2);
        await waitFor("watch to set the taint", async () => (await taintsOf(node2)).includes(outOfService), 240);

        assert.ok(!node2.running, "the host still had power");
        assert.notDeepEqual(await bmcOf(node2).powerCommands(), []);
        await guests.assertRecovered();
      }));
  });

  describe("of the whole fleet", () => {
    let guests: Residents[];

    async function assertAllWell() {
      await allReady();
      await Promise.all([...nodes.map(schedulable), ...guests.map((some) => some.assertUndisturbed())]);
      await assertAwake(node3);
      assert.deepEqual(await evacuationsOf(guests.flatMap(({ servers }) => servers)), []);
    }

    before(async () => {
      await connectBmcs();
      await restoreFleet();
      guests = await Promise.all(nodes.map((node) => Residents.boot(node, 1)));
    });

    beforeEach(() => placeWatch(node1, node3));
    afterEach(() => Promise.all(nodes.map(reconnect)));

    it("stands still while RabbitMQ is away, also for a host that Kubernetes misses meanwhile", () =>
      watched({}, async () => {
        await rabbitmq.whileStopped(async () => {
          await cutOff(node2, "Kubernetes");
          await Promise.all([missedByKubernetes(node2), ...nodes.map(missedByNova)]);
          await watchSays(node2, /^NotFenced: .*RabbitMQ is away/);
          await reconnect(node2);
        });

        await assertAllWell();
      }));

    it("stands still while the API server is away for five minutes, and when it returns", () =>
      watched({}, async () => {
        const leading = await leader();

        await apiServer.whileStopped(() =>
          Promise.all([
            sleep(300_000),
            waitFor("watch to know that it is cut off", () => metric(leading, "computectl_watch_cut_off"), 120),
          ]),
        );

        await leader();
        await assertAllWell();
      }));

    it("stands still when two of three hosts fall silent at once", () =>
      watched({}, async () => {
        const silent = [node2, node3];
        await Promise.all(silent.map((node) => cutOff(node, "everything")));
        await Promise.all([
          ...silent.flatMap((node) => [missedByKubernetes(node), missedByNova(node)]),
          ...guests.slice(1).map(({ servers }) => missedByCeph(servers[0])),
        ]);

        for (const node of silent) {
          await watchSays(node, /^NotFenced: .*at about the same time/);
          const blocked = `computectl_watch_blocked{node="${node.name}",reason="several-silent"}`;
          assert.equal(await metric(await leader(), blocked), 1);
        }
        await Promise.all(silent.map(reconnect));
        await assertAllWell();
      }));
  });
});
