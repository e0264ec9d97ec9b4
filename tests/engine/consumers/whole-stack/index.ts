import * as pulumi from "@pulumi/pulumi";
import { ComputeStack, type ComputeStackArgs } from "openstack-compute";

const config = new pulumi.Config("openstack-compute");

const args: ComputeStackArgs = {
  cluster: config.requireObject("cluster"),
  namespace: config.require("namespace"),
  controlPlane: { profile: "atmosphere", consoleUrl: "https://console.example.com/" },
  nova: { conf: { DEFAULT: { max_concurrent_builds: 5 } } },
};

// @ts-expect-error -- there is no such profile
void ({ ...args, controlPlane: { profile: "devstack" } } satisfies ComputeStackArgs);

export const { issuers } = new ComputeStack("compute", args);
