import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { abridged, withUuids } from "../golden/format";
import { cluster } from "../support/cluster";
import { devConfig, ensureNamespace } from "../support/deployment";
import { Stack } from "../support/stack";

/** The engine's events show inputs as the provider's check leaves them. */
function withoutEmptyLists(inputs) {
  return JSON.parse(
    JSON.stringify(inputs, (_key, value) => (Array.isArray(value) && !value.length ? undefined : value)),
  );
}

/** By type and name: each resource's parent and, for a Kubernetes object, its inputs. */
function comparable(resources) {
  const ours = resources.filter(({ name }) => name.startsWith("compute"));
  return Object.fromEntries(
    ours.map(({ type, name, parent, inputs }) => [
      `${type} ${name}`,
      {
        parent: name === "compute" ? undefined : parent,
        inputs: type.startsWith("kubernetes:") ? withoutEmptyLists(inputs) : undefined,
      },
    ]),
  );
}

describe("the dev stack's golden file, which is recorded under mocks", () => {
  it("is what the engine gets", async () => {
    await ensureNamespace("openstack");
    const stack = await Stack.create({ name: "golden", config: withUuids(devConfig), pack: false, env: cluster.env });
    const { events } = await stack.preview().finally(() => stack.remove());

    const nameIn = (urn = "") => urn.split("::").at(-1);
    const registered = events
      .flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata.new ?? [])
      .map(({ type, urn, parent, inputs }) => ({
        type,
        name: nameIn(urn),
        parent: nameIn(parent),
        inputs: abridged(inputs),
      }));
    const golden = parse(readFileSync(join(__dirname, "../golden/dev.yaml"), "utf8"));
    assert.deepEqual(comparable(registered), comparable(golden));
  });
});
