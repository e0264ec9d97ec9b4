// The product as a careless edit might leave it. Its settings cannot express either mistake.
import type { V1DaemonSet, V1PodSpec } from "@kubernetes/client-node";
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack, type ComputeStackArgs } from "../../../components";

const mistakes: Record<string, (pod: V1PodSpec) => void> = {
  privileged: (pod) => {
    for (const container of pod.containers) container.securityContext = { privileged: true };
  },
  unconfined: (pod) => {
    delete pod.nodeSelector;
  },
};

const config = new pulumi.Config();

const tamper: pulumi.ResourceTransformation = ({ type, props, opts }) => {
  const pod = (props as V1DaemonSet).spec?.template?.spec;
  if (type.endsWith(":DaemonSet") && pod) mistakes[config.require("mistake")]?.(pod);
  return { props, opts };
};

new ComputeStack("compute", config.requireObject<ComputeStackArgs>("stack"), { transformations: [tamper] });
