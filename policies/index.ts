import { PolicyPack } from "@pulumi/policy";
import { resourcePolicy, watchConfiguration } from "./crossguard";
import { policies } from "./rules";

const settings = watchConfiguration();

// Resource policies only: a stack policy runs after the change that it should have stopped.
new PolicyPack("openstack-compute", {
  displayName: "OpenStack hypervisors on Kubernetes",
  provider: "kubernetes",
  tags: ["kubernetes", "openstack", "pod-security"],
  policies: policies.map((policy) => resourcePolicy(policy, settings)),
});
