import * as pulumi from "@pulumi/pulumi";
import { Keepalived, type KeepalivedArgs } from "openstack-compute";

const api = { interface: "br-ex", routerId: 51, addresses: ["192.0.2.10/24"] };

const args: KeepalivedArgs = {
  namespace: new pulumi.Config("openstack-compute").require("namespace"),
  keepalived: { nodeSelector: { "openstack-control-plane": "enabled" }, instances: { api } },
};

// @ts-expect-error -- a namespace is text
void ({ ...args, namespace: 1 } satisfies KeepalivedArgs);

new Keepalived("addresses", args);
