import * as pulumi from "@pulumi/pulumi";

export const generated = "11111111-2222-4333-8444-555555555555";

/** Runs a program under mocks, and returns its resources' inputs and providers by type and name. */
export async function resourcesOf(program: () => unknown) {
  const resources = new Map();
  const newResource = ({ type, name, inputs, provider }: pulumi.runtime.MockResourceArgs) => {
    resources.set(`${type.split(":").at(-1)} ${name}`, { ...inputs, provider });
    return { id: name, state: { ...inputs, result: generated } };
  };
  await pulumi.runtime.setMocks({ newResource, call: ({ inputs }) => inputs });
  program();
  await pulumi.runtime.disconnect();
  return resources;
}
