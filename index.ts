import * as pulumi from "@pulumi/pulumi";
import { ComputeStack } from "./components";
import { refuseUnread } from "./lib/stack/engine-config";
import { layersFromEngine } from "./components/compute-stack/stack-file";

// All keys are read, not only the known ones, so that ComputeStack can refuse a misspelt one.
const config = pulumi.runtime.allConfig();
refuseUnread(config, pulumi.getProject());
const settings = layersFromEngine(config, pulumi.getRootDirectory(), pulumi.getStack());

// As layers, which the arguments' type does not show, so that each problem can name its file and line.
const stack = settings.locating(() => new ComputeStack("compute", settings as never));

export const cinder = stack.cinder;
export const issuers = stack.issuers;
