// Someone else's program with several ComputeStacks. They have one name, and each has a parent of another type.
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack } from "../../../components";

export function program() {
  const config = new pulumi.Config("fleets");
  // Something for the engine to delete.
  if (config.getBoolean("spare")) new pulumi.Stash("spare", { input: "spare" });
  for (const [site, args] of Object.entries(config.requireObject<object>("sites"))) {
    const parent = new pulumi.ComponentResource(`sites:index:${site}`, site);
    const cluster = { ...args.cluster, context: pulumi.output(args.cluster.context) };
    new ComputeStack("compute", { ...args, cluster }, { parent });
  }
  return Promise.resolve();
}
