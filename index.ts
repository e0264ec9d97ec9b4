import { existsSync, readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack, type ComputeStackArgs } from "./components";
import { fromEngine, refuseUnread } from "./components/compute-stack/engine-config";
import { checkAsWritten } from "./components/compute-stack/stack-file";

const stackFile = `Pulumi.${pulumi.getStack()}.yaml`;
if (existsSync(stackFile)) checkAsWritten(readFileSync(stackFile, "utf8"));

const config = pulumi.runtime.allConfig();
refuseUnread(config, pulumi.getProject());

// All keys are read, not only the known ones, so that ComputeStack can refuse a misspelt one.
const stack = new ComputeStack("compute", fromEngine(config) as ComputeStackArgs);

export const cinder = stack.cinder;
export const issuers = stack.issuers;
