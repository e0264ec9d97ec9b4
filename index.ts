import { existsSync, readFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack, type ComputeStackArgs } from "./components";
import { fromEngine } from "./components/stack-config";
import { checkAsWritten } from "./components/stack-file";

const stackFile = `Pulumi.${pulumi.getStack()}.yaml`;
if (existsSync(stackFile)) checkAsWritten(readFileSync(stackFile, "utf8"));

// All keys are read, not only the known ones, so that ComputeStack can refuse a misspelt one.
const stack = new ComputeStack("compute", fromEngine(pulumi.runtime.allConfig()) as ComputeStackArgs);

export const cinder = stack.cinder;
export const issuers = stack.issuers;
