import assert from "node:assert/strict";
import fc from "fast-check";
import { readStack } from "../../../../cli/stack-file";
import { render } from "../../../../components/compute-stack/plan";
import { parseStack } from "../../../../components/compute-stack/schema";
import { inProject } from "../../../support/project";
import { splitStacks } from "../../../support/split-stack";

const fixed = { "cluster.context": "test", "controlPlane.consoleUrl": "https://console.example.com/" };

describe("a stack that is split over included files, base pools and the project's file", () => {
  it("renders as its flat form does", async () => {
    const property = fc.asyncProperty(splitStacks(fixed), async ({ flat, config, projectConfig, included }) => {
      const files = {
        ...included,
        "Pulumi.yaml": { name: "openstack-compute", config: projectConfig },
        "Pulumi.a.yaml": { config },
      };
      const layers = await inProject(files, () => readStack("Pulumi.a.yaml", "a"));
      assert.deepEqual(render(parseStack(layers)), render(parseStack(flat)));
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 25) });
  });
});
