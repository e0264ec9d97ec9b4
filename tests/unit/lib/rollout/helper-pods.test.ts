import assert from "node:assert/strict";
import { Refusal } from "../../../../lib/http/refusal";
import { FakeCluster, useOwnClock } from "../../../support/fake-cluster";
import { libvirtChange, outdated, plain, timed } from "../../../support/rollout";

describe("the pods that pull images", () => {
  useOwnClock();

  const withImage = (config = {}) =>
    new FakeCluster(plain(2)).apply({ images: { nova: "example.com/denied:2" }, ...libvirtChange, ...config });

  it("stops at once with every pod running, if there is no such image", async () => {
    const cluster = withImage();
    cluster.pullFault = (image) => `failed to resolve reference "${image}": not found`;
    const { error, seconds } = await timed(cluster);
    assert.match(error, /node node1: it cannot pull example.com\/denied:2, and its pods run as before: .*not found/);
    assert.deepEqual([cluster.deleted, cluster.pullers, seconds < 5], [[], [], true]);
  });

  it("waits for a registry that is away, and deletes the pods only then", async () => {
    const cluster = withImage();
    const back = Date.now() + 300_000;
    cluster.pullFault = (image) => (Date.now() < back ? `pulling ${image}: 503 Service Unavailable` : undefined);
    const { error, deletions } = await timed(cluster);
    assert.deepEqual([error, deletions[0] >= 300, cluster.pullers], [undefined, true, []]);
  });

  it("pulls only what is new, unless every start pulls", async () => {
    const pulledFor = async (cluster: FakeCluster) => {
      const pulled = new Set();
      cluster.pullFault = (image) => void pulled.add(image);
      await cluster.roll();
      return pulled.size;
    };
    assert.equal(await pulledFor(outdated(1)), 0);
    assert.equal(await pulledFor(withImage()), 1);
    const images = { pullPolicy: "Always" };
    assert.equal(await pulledFor(new FakeCluster(plain(1), 0, { images }).apply({ images, ...libvirtChange })), 1);
  });

  it("warns once and goes on, if a quota refuses the pod that pulls", async () => {
    const cluster = withImage();
    cluster.createPod = () => Promise.reject(new Refusal(403, "pods is forbidden"));
    assert.deepEqual([await cluster.roll(), cluster.deleted.length], [undefined, 4]);
    assert.match(cluster.warned.join("\n"), /^New images are not pulled ahead.*pods is forbidden$/);
  });
});
