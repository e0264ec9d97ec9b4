import assert from "node:assert/strict";
import { auditFile } from "../../../cli/audit/manifests";
import { YamlFile } from "../../../lib/yaml";
import { parseSettings, policies } from "../../../policies/checks";

const scope = policies.filter(({ name }) => name === "privileged-scope");
const audit = (text: string) => auditFile(new YamlFile("in.yaml", text), scope, parseSettings({}));
const places = (text: string) => audit(text).findings.map(({ name, line }) => `${name}:${line}`);
const pod = (name: string) => ({ kind: "Pod", metadata: { name }, spec: { hostPID: true, containers: [{ name }] } });

const POD = `kind: Pod
metadata: { name: a }
spec:
  containers:
    - name: first

    # the second
    - name: second
      securityContext:
        capabilities:
          add:
            - CHOWN
            - NET_RAW
        privileged: yes
`;

describe("reading manifests", () => {
  it("gives the line of each field, across documents and line endings", () => {
    assert.deepEqual(places(POD), ["a:13", "a:14"]);
    assert.deepEqual(places(`---\n# nothing\n---\n${POD}---\n`.replaceAll("\n", "\r\n")), ["a:16", "a:17"]);
  });

  it("reads JSON, also with tabs", () => {
    assert.deepEqual(places(JSON.stringify(pod("a"), null, "\t")), ["a:7"]);
  });

  it("opens lists of every spelling", () => {
    const lists = [
      [pod("a")],
      { kind: "List", items: [{ kind: "List", items: [pod("a")] }] },
      { kind: "PodList", items: [{ ...pod("a"), kind: undefined }] },
      { kind: "ConfigMap", items: [pod("a")] },
    ];
    for (const list of lists) assert.deepEqual(places(JSON.stringify(list)), ["a:1"]);
    assert.deepEqual(audit("kind: List\nitems: []"), { objects: 0, findings: [] });
  });

  it("gives the items of a typed list its API group", () => {
    const list = { apiVersion: "cert-manager.io/v1", kind: "CertificateList", items: [{ spec: { isCA: true } }] };
    const { findings } = auditFile(new YamlFile("in.json", JSON.stringify(list)), policies, parseSettings({}));
    assert.deepEqual(
      findings.map(({ policy }) => policy),
      ["ca-key-rotation"],
    );
  });

  it("follows aliases and merges", () => {
    const text = "kind: Pod\nmetadata: { name: a }\nx: &host { hostIPC: true }\nspec:\n  <<: *host\n  containers: []";
    assert.deepEqual(places(text), ["a:5"]);
  });

  const faults: [what: string, text: string, message: RegExp][] = [
    ["a document without a kind", `${POD}---\nreplicas: 1`, /in.yaml:16: not a Kubernetes object/],
    ["prose", "Error: release not found\n  try again", /not a Kubernetes object|plain text/],
  ];
  for (const [what, text, message] of faults) {
    it(`refuses ${what}`, () => assert.throws(() => audit(text), message));
  }
});
