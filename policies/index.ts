import { PolicyPack } from "@pulumi/policy";
import { resourcePolicy, watchConfiguration } from "./crossguard";
import { policies } from "./rules";

const settings = watchConfiguration();

// Resource policies only: a stack policy runs after the change that it should have stopped.
new PolicyPack("openstack-compute", { policies: policies.map((policy) => resourcePolicy(policy, settings)) });
