import { libvirt, novaCompute } from "../../lab/drivers";
import { HardwareGuest } from "../guest";
import { node4 } from "../node";

describe("a guest under systemd and cgroup v2", () => {
  let guest: HardwareGuest;

  before(async () => {
    guest = await HardwareGuest.ensure();
  });

  it("outlives `systemctl daemon-reload`", () => guest.outlives(() => node4.sh("systemctl daemon-reload")));

  it("outlives a restart of the unit that would shut it down with the node", () =>
    guest.outlives(() => node4.sh("systemctl restart openstack-compute-guests")));

  it("outlives a restart of containerd and the kubelet", () => guest.outlives(() => node4.restartRuntime()));

  it("outlives libvirt's pod and nova's", () =>
    guest.outlives(() => Promise.all([libvirt.replace(node4), novaCompute.replace(node4)])));
});
