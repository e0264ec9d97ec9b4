"""The same stack as ../yaml/Pulumi.yaml."""

import pulumi
import pulumi_openstack_compute as openstack_compute

config = pulumi.Config()

compute = openstack_compute.ComputeStack(
    "compute",
    cluster={"context": config.require("context")},
    release=openstack_compute.Release.V2025_2,
    nodes={"selector": {"openstack-compute-node": "enabled", "openstack-compute/owner": "stack"}},
    control_plane={
        "profile": openstack_compute.ControlPlaneProfile.OPENSTACK_HELM,
        "console_url": "https://novncproxy.cloud.example.com/vnc_auto.html",
        "transport_url": config.require_secret("transportUrl"),
    },
    ceph={
        "volumes": {
            "user": "cinder",
            "key": {"secret": "cinder-volume-rbd-keyring", "key": "key"},
            "conf": {"config_map": "ceph-etc", "key": "ceph.conf"},
        },
    },
    nova={
        "reserved_memory_mi_b": 8192,
        "allocation_ratios": {"cpu": 4},
        "conf": {"DEFAULT": {"max_concurrent_builds": 5}},
    },
    pools={"pinned": {"nova": {"cpu": {"dedicated_set": "4-63"}}}},
    # A stack file would write null here.
    unset=["pools.pinned.nova.allocationRatios"],
)

pulumi.export("cinderUuid", compute.cinder["volumes"].rbd_secret_uuid)
pulumi.export("consoleIssuer", compute.issuers.vnc.name)
