import assert from "node:assert/strict";
import { connect } from "../../../../lib/kube/client";
import { json, StandInApi, status } from "../../../support/stand-in-api";
import { waitFor } from "../../../support/wait";

const pod = (name: string, resourceVersion = "1", image = "a") => ({
  metadata: { name, resourceVersion, managedFields: [{ manager: "kubelet" }] },
  spec: { nodeName: name, containers: [{ name: "libvirt", image }] },
});
const line = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;

describe("a list that grows with the fleet", () => {
  const api = new StandInApi();
  const open = () => connect({ context: "prod", kubeconfig: api.save(api.config()) }, "openstack");
  const asked = (parameter: string) =>
    api.calls.map(({ path }) => new URL(path, "https://api").searchParams.get(parameter));

  it("is read in pages, and keeps one copy of what its pods have in common", async () => {
    api.answers = [
      json({ items: [pod("one")], metadata: { continue: "more" } }),
      json({ items: [], metadata: { continue: "still more" } }),
      json({ items: [pod("two"), pod("three", "1", "b")], metadata: {} }),
    ];
    const [one, two, three] = await (await open()).pods();

    assert.deepEqual(asked("continue"), [null, "more", "still more"]);
    assert.equal(one.spec.containers, two.spec.containers);
    assert.deepEqual([two.spec.nodeName, three.spec.containers[0].image], ["two", "b"]);
    assert.equal(one.metadata.managedFields, undefined);
  });

  describe("when it is followed", () => {
    let [heard, stop]: [string[], AbortController] = [[], undefined];
    beforeEach(() => ([heard, stop] = [[], new AbortController()]));
    afterEach(() => stop.abort());

    async function followUntil(count: number): Promise<string[]> {
      api.otherwise = () => undefined;
      const follower = {
        listed: (pods) => heard.push(`listed ${pods.map(({ metadata }) => metadata.name).join()}`),
        changed: ({ metadata }) => heard.push(`changed ${metadata.name}`),
        deleted: ({ metadata }) => heard.push(`deleted ${metadata.name}`),
        interrupted: (fault) => heard.push(`interrupted: ${fault}`),
      };
      (await open()).follow("pods", follower, stop.signal);
      await waitFor("the follower to hear of it", () => heard.length >= count, 10);
      return heard;
    }
    const list = json({ items: [pod("one")], metadata: { resourceVersion: "5" } });

    it("goes on from the last whole change after a connection breaks in the middle of one", async () => {
      const broken =
        line("ADDED", pod("two", "6")) + line("BOOKMARK", pod("", "7")) + line("ADDED", pod("x")).slice(0, 30);
      api.answers = [
        list,
        (response, { socket }) => response.write(broken, () => socket.end()),
        (response) => response.write(line("DELETED", pod("one", "8"))),
      ];
      assert.deepEqual(await followUntil(3), ["listed one", "changed two", "deleted one"]);
      assert.deepEqual(asked("resourceVersion"), [null, "5", "7"]);
    });

    it("is listed again when the server has forgotten that far back", async () => {
      api.answers = [list, (response) => response.end(line("ERROR", { code: 410, message: "too old" })), list];
      assert.deepEqual(await followUntil(3), ["listed one", "interrupted: a watch ended: too old", "listed one"]);
    });

    it("is interrupted for an identity that may not watch", async () => {
      api.answers = [list, status(403)];
      assert.match((await followUntil(2)).join(), /^listed one,interrupted: .* 403/);
    });
  });
});
