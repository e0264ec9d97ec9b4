// `npm run golden [DIRECTORY]`: writes what ComputeStack registers for each stack, here or into DIRECTORY.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";
import { ComputeStack } from "../../components";
import { runMain } from "../../tools/run-main";
import { abridged, uuidOf } from "./format";
import { stacks } from "./stacks";

async function registeredBy(settings) {
  const newResource = ({ name, inputs }) => ({ id: name, state: { ...inputs, result: uuidOf(name.split("/")[1]) } });
  await pulumi.runtime.setMocks({ newResource, call: ({ inputs }) => inputs }, "openstack-compute", "golden");

  // The mocks themselves are told neither a resource's parent nor its options.
  const monitor = pulumi.runtime.getMonitor();
  const registerResource = monitor.registerResource.bind(monitor);
  const resources = [];
  monitor.registerResource = (request, done) => {
    resources.push({
      type: request.getType(),
      name: request.getName(),
      parent: request.getParent().split("::").at(-1) || undefined,
      protect: request.getProtect() || undefined,
      inputs: abridged(request.getObject().toJavaScript()),
    });
    return registerResource(request, done);
  };

  new ComputeStack("compute", settings);
  await pulumi.runtime.waitForRPCs();
  const key = ({ name, type }) => `${name} ${type}`;
  return resources.filter(({ type }) => type !== "pulumi:pulumi:Stack").sort((a, b) => (key(a) < key(b) ? -1 : 1));
}

runMain(async () => {
  delete process.env.KUBECONFIG;
  for (const [file, settings] of Object.entries(stacks)) {
    const resources = stringify(await registeredBy(settings), { lineWidth: 0, aliasDuplicateObjects: false });
    writeFileSync(join(process.argv[2] ?? __dirname, file), `# Written by \`npm run golden\`.\n${resources}`);
  }
});
