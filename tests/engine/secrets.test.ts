import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { cluster } from "../support/cluster";
import { Deployment, devConfig, keepalivedAt } from "../support/deployment";
import type { Operation } from "../support/stack";

/** Eight characters, the most that a VRRP password may have. Every secret below holds it. */
const marker = "M4rk3rPw";

/** The marker, and what base64 makes of it at each of the three offsets, less the letters that its neighbours share. */
const spellings = [
  marker,
  ...[0, 1, 2].map((offset) => btoa(" ".repeat(offset) + marker).slice([0, 2, 3][offset], 10 + offset)),
];

const secrets = {
  "controlPlane.keystone.password": `keystone-${marker}`,
  "controlPlane.transportUrl": `rabbit://nova:${marker}@rabbitmq:5672/nova`,
  "ceph.volumes.key": `AQ${marker}AA`,
  "nova.secretConf.vault.root_token_id": `${marker}-vault`,
  "ssh.hostKey": `-----BEGIN PRIVATE KEY-----\n${marker}\n-----END PRIVATE KEY-----\n`,
  "keepalived.instances.api.password": marker,
};

function assertNoMarker(where: string, text: string): void {
  const lines = text.split("\n").filter((line) => spellings.some((spelling) => line.includes(spelling)));
  assert.deepEqual(
    lines.map((line) => line.slice(0, 300)),
    [],
    `the marker is in ${where}`,
  );
}

/** What a terminal shows, and the engine's events. Pulumi's Node SDK puts every secret in its own debug messages. */
function transcript({ output, events }: Operation): string {
  const shown = events.filter(({ diagnosticEvent }) => (diagnosticEvent?.severity as string) !== "debug");
  return `${output}\n${JSON.stringify(shown, undefined, 1)}`;
}

describe("a password that is a Pulumi secret", () => {
  const config = {
    controlPlane: { ...(devConfig.controlPlane as object), keystone: { authUrl: "https://keystone.example.com/v3" } },
    ceph: { volumes: { user: "cinder", conf: { monitors: ["192.0.2.1"] } } },
    ...keepalivedAt("192.0.2.10/24", { version: 2 }),
  };
  const deployment = new Deployment("secrets", { config, secrets });
  const setSecret = (path: string, value: string) => deployment.stack.setSecret(path, value);
  let first: Operation[];

  before(async () => {
    first = [await deployment.stack.preview("--json"), await deployment.stack.up("--skip-preview", "--diff")];
  });

  it("reaches the cluster in Secrets, and in nothing else", async () => {
    const objects = [...(await deployment.objects())];
    const names = objects.flatMap(([name]) => /^Secret\/(.*)/.exec(name)?.[1] ?? []);
    const values = (await Promise.all(names.map((name) => deployment.secret(name)))).flatMap(Object.values).join();
    for (const [path, value] of Object.entries(secrets)) assert.ok(values.includes(value), `${path} is in a Secret`);
    for (const [name, object] of objects) {
      if (!name.startsWith("Secret/")) assertNoMarker(name, object);
    }
  });

  it("is not in the first preview or update", () => {
    for (const operation of first) assertNoMarker("the first operations", transcript(operation));
  });

  it("is not in the stack file, the outputs or the state, even after a refresh", async () => {
    assertNoMarker("the stack file", await readFile(deployment.stack.file, "utf8"));
    assertNoMarker("the outputs", JSON.stringify(await deployment.stack.outputs()));
    assertNoMarker("the state", await deployment.stack.export());
    assertNoMarker("a refresh", (await deployment.stack.refresh("--skip-preview", "--diff")).output);
    assertNoMarker("the refreshed state", await deployment.stack.export());

    const { stdout: decrypted } = await deployment.stack.pulumi(["stack", "export", "--show-secrets"]);
    assert.throws(() => assertNoMarker("the decrypted state", decrypted), "the search finds a marker that is there");
  });

  it("is not in the diff of its own change", async () => {
    await setSecret("controlPlane.keystone.password", `rotated-${marker}`);
    const preview = await deployment.stack.preview("--diff");
    assert.ok(preview.changes.some(({ op, type }) => op === "update" && type.endsWith(":Secret")));
    assertNoMarker("the diff", transcript(preview));
  });

  it("is not in the API server's refusal of its Secret", async () => {
    await cluster.kubectl("patch", "secret/compute-ceph", "-n", deployment.namespace, '--patch={"immutable":true}');
    await setSecret("ceph.volumes.key", `AQ${marker}BB`);
    const failure = await deployment.stack.attempt("up", "--skip-preview");
    assert.notEqual(failure.code, 0);
    assert.match(failure.output, /immutable/);
    assertNoMarker("the refusal", transcript(failure));
    assertNoMarker("the state after it", await deployment.stack.export());
  });

  it("is not in the error about a malformed one, which has its path and no stack trace", async () => {
    await setSecret("controlPlane.transportUrl", `amqp://nova:${marker}@rabbitmq`);
    const failure = await deployment.stack.attempt("preview");
    assert.notEqual(failure.code, 0);
    assert.match(failure.output, /controlPlane\.transportUrl.*must be a URL such as rabbit:/);
    assert.doesNotMatch(failure.output, /^\s+at /m);
    assertNoMarker("the error", transcript(failure));
  });
});
