const { PolicyPack } = require("@pulumi/policy");

const noPods = {
  name: "no-pods",
  description: "No pod stands alone.",
  enforcementLevel: "mandatory",
  validateResource({ props }, report) {
    if (props.kind === "Pod") report("is a pod");
  },
};

new PolicyPack("floor", { policies: [noPods] });
