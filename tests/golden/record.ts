// `npm run golden [DIRECTORY]`: writes what ComputeStack registers for each stack, here or into DIRECTORY.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import type { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { stringify } from "yaml";
import { ComputeStack, type ComputeStackArgs } from "../../components";
import { sortedEntries } from "../../lib/settings/text";
import { runMain } from "../../tools/run-main";
import { abridged, uuidOf } from "./format";
import { stacks } from "./stacks";

async function registeredBy(settings: object): Promise<object[]> {
  await pulumi.runtime.setMocks(
    {
      newResource: ({ name, inputs }) => ({ id: name, state: { ...inputs, result: uuidOf(name.split("/")[1]) } }),
      call: ({ inputs }) => inputs,
    },
    "openstack-compute",
    "golden",
  );

  // The mocks themselves are told neither a resource's parent nor its options.
  const monitor = pulumi.runtime.getMonitor() as unknown as MockMonitor;
  const registerResource = monitor.registerResource.bind(monitor);
  const resources = new Map<string, object>();
  monitor.registerResource = (request: RegisterResourceRequest, done) => {
    const [type, name] = [request.getType(), request.getName()];
    const parent = request.getParent().split("::").at(-1) || undefined;
    const inputs = abridged(request.getObject()?.toJavaScript() ?? {});
    resources.set(`${name} ${type}`, { type, name, parent, protect: request.getProtect() || undefined, inputs });
    return registerResource(request, done);
  };

  new ComputeStack("compute", settings as ComputeStackArgs);
  await pulumi.runtime.disconnect();
  return sortedEntries(Object.fromEntries(resources)).map(([, resource]) => resource);
}

runMain(async () => {
  delete process.env.KUBECONFIG;
  for (const [file, settings] of Object.entries(stacks)) {
    const resources = stringify(await registeredBy(settings), { lineWidth: 0, aliasDuplicateObjects: false });
    writeFileSync(join(process.argv[2] ?? __dirname, file), `# Written by \`npm run golden\`.\n${resources}`);
  }
});
