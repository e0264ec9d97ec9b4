import type { Policy } from "../model/policy";

export const helmRelease: Policy = {
  name: "helm-release",
  displayName: "Helm releases are allowed by name",
  description: "A Helm Release hides its objects from every other policy, so it must be allowed by name.",
  level: "mandatory",
  severity: "high",
  url: "https://www.pulumi.com/registry/packages/kubernetes/api-docs/helm/v4/chart/",
  remediationSteps:
    "Replace the Release with a Chart, or audit what the chart renders and exempt the Release in the grants file.",
  inspect({ resource, report }) {
    if (resource.kind !== "Release" || resource.group !== "helm.sh") return;
    report({
      field: resource.root.get("chart"),
      problem:
        "is installed by Helm, so the policies cannot see its objects. Use a Chart, whose objects are checked one by one.",
    });
  },
};
