import assert from "node:assert/strict";
import { secret } from "../../../lab/chart/objects";
import { addEnv, adopt, cluster, libvirtPod, mainOf, uuid } from "../../../support/adopt";

describe("computectl adopt, with Ceph", () => {
  const other = (digit) => uuid.replace(/^./, digit);

  it("keeps every UUID, also two of one user, and shows no key that is in a variable", async () => {
    const objects = cluster();
    addEnv(mainOf(libvirtPod(objects)), {
      CEPH_CINDER_KEYRING: "HUSH",
      EXTERNAL_CEPH_CINDER_USER: "cinder",
      LIBVIRT_EXTERNAL_CEPH_CINDER_SECRET_UUID: other(1),
      ADDITIONAL_CEPH_USERS: `cinder.ec:${other(2)}`,
    });
    libvirtPod(objects).volumes.push(
      { name: "external-ceph-keyring", secret: { secretName: "external" } },
      { name: "ceph-keyring-cinder-ec", secret: { secretName: "missing" } },
    );
    objects.push(secret("external", {}));

    const { settings, subjects, problems } = await adopt(objects);

    assert.deepEqual(
      Object.values(settings.ceph).map(({ user, uuid, key }) => [user, uuid, key.secret]),
      [
        ["cinder", uuid, "cinder-volume-rbd-keyring"],
        ["cinder", other(1), "external"],
        ["cinder.ec", other(2), "missing"],
      ],
    );
    assert.deepEqual(subjects, ["ceph.cinder-ec.key"]);
    assert.match(problems["ceph.cinder-ec.key"], /`ceph auth get-key client.cinder.ec \| kubectl .* generic missing /);
  });

  it("takes a UUID that the chart names twice for one secret, with the key that it gets last", async () => {
    const objects = cluster().filter(({ metadata }) => metadata.name !== "cinder-volume-rbd-keyring");
    const twice = {
      EXTERNAL_CEPH_CINDER_USER: "cinder",
      LIBVIRT_EXTERNAL_CEPH_CINDER_SECRET_UUID: uuid.toUpperCase(),
    };
    addEnv(mainOf(libvirtPod(objects)), twice);
    libvirtPod(objects).volumes.push({ name: "external-ceph-keyring", secret: { secretName: "site" } });

    const { settings, subjects } = await adopt([...objects, secret("site", {})]);

    assert.deepEqual([subjects, Object.keys(settings.ceph)], [[], ["cinder"]]);
    assert.deepEqual([settings.ceph.cinder.uuid, settings.ceph.cinder.key.secret], [uuid, "site"]);
  });

  it("gives nova Ceph's keys with local disks too, and names a user whose key it would lack", async () => {
    const nova = "[libvirt]\nimages_type = qcow2\n[glance]\nenable_rbd_download = true\nrbd_user = glance";

    const { manifests, differences, subjects } = await adopt(cluster({ nova }));

    const pod = manifests.find(
      ({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "compute-nova-default",
    );
    assert.match(JSON.stringify(pod), /cinder-volume-rbd-keyring/);
    assert.match(differences["nova.conf [glance] rbd_user"], /images come through Glance's API/);
    assert.deepEqual(subjects, []);
  });

  it("does not pass over the administrator as a user, or disks under a UUID that libvirt lacks", async () => {
    const objects = cluster({ nova: `[libvirt]\nrbd_secret_uuid = ${other(1)}` });
    addEnv(mainOf(libvirtPod(objects)), { ADDITIONAL_CEPH_USERS: `admin:${other(2)}` });

    const { problems } = await adopt(objects);

    assert.match(problems["ceph.admin.user"], /administrator/);
    assert.match(problems["nova.disks"], /no libvirt secret/);
  });
});
