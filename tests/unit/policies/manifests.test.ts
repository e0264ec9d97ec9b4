import assert from "node:assert/strict";
import { Audit } from "../../../cli/audit/audit";
import { readAsKubectl } from "../../../cli/audit/kubectl";
import { auditFile } from "../../../cli/audit/manifests";
import { parseSettings, policies } from "../../../policies/checks";

const scope = policies.filter(({ name }) => name === "privileged-scope");
function audit(text: string, rules = {}): Audit {
  const result = new Audit();
  auditFile(readAsKubectl("in.yaml", text), { policies: scope, settings: parseSettings({}), ...rules }, result);
  return result;
}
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
    assert.equal(audit("kind: List\nitems: []").objects, 0);
  });

  it("gives the items of a typed list its API group", () => {
    const list = { apiVersion: "cert-manager.io/v1", kind: "CertificateList", items: [{ spec: { isCA: true } }] };
    const { findings } = audit(JSON.stringify(list), { policies });
    assert.deepEqual(
      findings.map(({ policy }) => policy),
      ["ca-key-rotation"],
    );
  });

  it("follows aliases and merges", () => {
    const text = "kind: Pod\nmetadata: { name: a }\nx: &host { hostIPC: true }\nspec:\n  <<: *host\n  containers: []";
    assert.deepEqual(places(text), ["a:5"]);
  });

  it("reads JSON objects in a row, on one line each or on many", () => {
    const [a, b] = [pod("a"), pod("b")];
    assert.deepEqual(places(`${JSON.stringify(a)}\r\n\r\n${JSON.stringify(b)}\r\n`), ["a:1", "b:3"]);
    assert.deepEqual(places([a, b].map((one) => JSON.stringify(one, null, 1)).join("\n")), ["a:7", "b:21"]);
  });

  it("reads numbers and !!binary as kubectl does", () => {
    const ports = "[{ hostPort: 010 }, { hostPort: 1_000 }, { hostPort: 0x50 }, { hostPort: 00 }]";
    const { findings } = audit(`kind: Pod\nspec:\n  !!binary aG9zdFBJRA==: on\n  containers: [{ ports: ${ports} }]`);
    assert.deepEqual(
      findings.map(({ message }) => /needs "(.*?)"/.exec(message)[1]),
      ["hostPID", "hostPort:8", "hostPort:1000", "hostPort:80"],
    );
  });

  it("passes over what has no kind, with a note", () => {
    const { objects, skipped } = audit(`${POD}---\nreplicas: 1`);
    assert.deepEqual([objects, skipped], [1, [{ file: "in.yaml", reason: 'what is at line 16 has no "kind"' }]]);
    for (const text of ["resources: [a.yaml]", "- { op: remove, path: /a }", "release not found"]) {
      assert.match(audit(text).skipped[0].reason, /holds no Kubernetes object/);
    }
  });

  it("gives a namespace only to objects that could have one and name none", () => {
    const roleRef = { kind: "ClusterRole", name: "admin" };
    const objects = [["RoleBinding"], ["RoleBinding", "own"], ["ClusterRoleBinding"]].map(([kind, namespace]) => ({
      kind,
      metadata: { name: "a", namespace },
      roleRef,
    }));
    const { findings } = audit(JSON.stringify(objects), { policies, namespace: "given" });
    assert.deepEqual(
      findings.map(({ message }) => /"namespace":"(\w+)"/.exec(message)[1]),
      ["given", "own", "default"],
    );
  });

  it("lists a bounded number of findings for one object", () => {
    const containers = Array(2000).fill({ name: "a", securityContext: { privileged: true } });
    const { findings } = audit(JSON.stringify({ ...pod("a"), spec: { containers } }));
    assert.ok(findings.length < 500);
    assert.match(findings.at(-1).message, /too many findings/);
  });

  it("counts all findings, and drops advisories before mandatory ones", () => {
    const result = new Audit();
    result.addObject([...Array(30_000).fill({ level: "advisory" }), { level: "mandatory" }]);
    assert.deepEqual(
      [result.findings.length, result.omitted, result.findings.at(-1).level],
      [25_000, 5001, "mandatory"],
    );
  });
});
