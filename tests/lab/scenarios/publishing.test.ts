import assert from "node:assert/strict";
import { join } from "node:path";
import {
  control,
  ensureDeployed,
  images,
  lab,
  libvirt,
  node1,
  node2,
  nodes,
  novaCompute,
  Server,
  up,
} from "../drivers";
import { Publisher } from "../drivers/publisher";
import { stateDirectory } from "../machine/paths";

const packages = { libvirt: "qemu-system-x86", keepalived: "keepalived", nova: "nova", watch: "commander" };

// Each step goes on from the one before it.
describe("the script of the images workflow", () => {
  const publisher = new Publisher(join(stateDirectory, "publisher"), lab.release, (command) =>
    control.withNetwork(command),
  );
  const verifying = [
    "--key",
    join(publisher.digests, "cosign.pub"),
    "--insecure-ignore-tlog",
    "--trusted-root=root.json",
  ];
  let pushed: string[] = [];

  before(async function () {
    this.timeout(3600_000);
    await publisher.build();
  });

  after(async () => {
    await Server.deleteAll();
    await ensureDeployed();
    for (const node of nodes) for (const image of pushed) await node.removeImage(image.replace(/:[^:/]+@/, "@"));
    await control.sh("rm -rf /var/lib/registry/docker/registry/v2/repositories/published");
    await publisher.remove();
  });

  it("pushes each target with a signature and an SBOM, which the proposed key verifies", async () => {
    pushed = await publisher.push();
    // An empty one, in place of the public one that cosign would fetch.
    await publisher.run(["cosign", "trusted-root", "create", "--out=root.json"]);

    for (const [target, name] of Object.entries(packages)) {
      const image = pushed.find((one) => one.includes(`/${target}:`));
      assert.ok(image, target);
      await publisher.run(["cosign", "verify", ...verifying, image]);
      const envelope = await publisher.run(["cosign", "verify-attestation", ...verifying, "--type=spdxjson", image]);
      const { predicate } = JSON.parse(Buffer.from(JSON.parse(envelope).payload, "base64").toString());
      assert.ok(
        predicate.packages.some((one) => one.name === name),
        `the SBOM of ${target} lacks ${name}`,
      );
    }
    await assert.rejects(publisher.run(["cosign", "verify", ...verifying, images.libvirt]), /no signatures/);
  });

  it("writes digests that a stack includes, and on which guests run on and migrate", async () => {
    await ensureDeployed();
    const server = await Server.boot(node1);
    const guest = await server.guest();
    const unset = ["libvirt", "nova", "ssh", "keepalived", "keepalivedGate"].map((key) => [key, undefined]);

    await up({ include: [join(publisher.digests, `${lab.release}.yaml`)], images: Object.fromEntries(unset) });

    for (const workload of [libvirt, novaCompute]) {
      const { spec } = await workload.ready(node1);
      for (const { image = "" } of spec?.containers ?? []) assert.ok(pushed.includes(image), image);
    }
    await guest.assertUndisturbed();
    await server.liveMigrate(node2);
    assert.equal((await server.guest()).node, node2);
  });
});
