import type { Policy } from "../model/policy";

export const helmRelease: Policy = {
  name: "helm-release",
  description: "A Helm Release hides its objects from every other policy, so it must be allowed by name.",
  level: "mandatory",
  inspect({ resource, report }) {
    if (resource.kind !== "Release" || resource.group !== "helm.sh") return;
    report({
      field: resource.root.get("chart"),
      problem:
        "is installed by Helm, so the policies cannot see its objects. Use a Chart, whose objects are checked one by one.",
    });
  },
};
