import type { ComponentResourceOptions } from "@pulumi/pulumi";
import { z } from "zod";
import { releaseOf } from "../../lib/settings/site";
import { DaemonPart, planned } from "../../lib/workload/component";
import type { NovaComputeArgs } from "../args";
import { novaComputeManifests } from "./manifests";
import { argsSchema, parseNovaCompute } from "./schema";

const schema = z.lazy(() => argsSchema(releaseOf({})));

/** nova-compute and its SSH server on every hypervisor, one DaemonSet for each pool. */
export class NovaCompute extends DaemonPart {
  constructor(name: string, args: NovaComputeArgs, options?: ComponentResourceOptions) {
    super("NovaCompute", name, planned(args, parseNovaCompute, novaComputeManifests, schema), options);
  }
}
