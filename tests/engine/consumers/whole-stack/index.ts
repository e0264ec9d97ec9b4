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

// @ts-expect-error -- a switch is a boolean
void ({ ...args, nova: { vtpm: "maybe" } } satisfies ComputeStackArgs);
// @ts-expect-error -- a number is a number, in a pool too
void ({ ...args, pools: { a: { rollout: { settleSeconds: "5" } } } } satisfies ComputeStackArgs);

// A pool may leave out what the fleet must have, and take a value away.
const pool = { controlPlane: { transportUrl: pulumi.secret("rabbit://cell2") }, nova: { cpu: null } };
void ({ rollout: { nodesAtOnce: "10%" }, pools: { a: pool, b: null } } satisfies ComputeStackArgs);

export const { issuers } = new ComputeStack("compute", args);
