import assert from "node:assert/strict";
import { auditFile } from "../../../cli/audit/manifests";
import { YamlFile } from "../../../cli/audit/yaml";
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

  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  const faults: [what: string, text: string, message: RegExp][] = [
    ["an alias bomb", ["kind: List", "l0: &l0 [x]", ...levels].join("\n"), /in.yaml:\d+: aliases make the file/],
    ["a list that contains itself", "&a\nkind: List\nitems: [*a]", /in.yaml:3: an alias refers to a value that/],
    ["deep nesting", "[".repeat(50_000), /in.yaml:1: not valid YAML: nesting/],
    ["a repeated key", "kind: Pod\nspec: {}\nspec: {}", /in.yaml:3: not valid YAML: duplicated mapping key/],
    ["a merge over an earlier key", "kind: Pod\nspec:\n  hostPID: false\n  <<: { hostPID: true }", /:4: << merges/],
    ["such a merge after a lone key", "kind: Pod\nspec: { a, hostPID: no, <<: { hostPID: yes } }", /:2: << merges/],
    [
      "a merge over an earlier merge",
      "kind: Pod\nspec:\n  <<: { hostPID: no }\n  <<: { hostPID: yes }",
      /:4: << merges/,
    ],
    ...["\u0085", "\u2028", "\u2029"].map((end): [string, string, RegExp] => [
      `a field that ${encodeURI(end)} hides in a comment`,
      `kind: Pod\nspec:\n  # note${end}  hostPID: true`,
      /in.yaml:3: tools differ on whether/,
    ]),
    ["a document without a kind", `${POD}---\nreplicas: 1`, /in.yaml:16: not a Kubernetes object/],
    ["prose", "Error: release not found\n  try again", /not a Kubernetes object|plain text/],
  ];
  for (const [what, text, message] of faults) {
    it(`refuses ${what}`, () => assert.throws(() => audit(text), message));
  }

  it("quotes nothing from a file that it cannot parse", () => {
    for (const value of [
      "*marker",
      "!marker x",
      "!marker!x y",
      "!marker^",
      "!marker%zz",
      "!<marker^>",
      '"marker',
      "@marker",
      "marker: x: y",
    ]) {
      assert.throws(
        () => audit(`kind: Secret\nstringData:\n  password: ${value}\n`),
        ({ message }: Error) => message.includes("not valid YAML") && !message.includes("marker"),
      );
    }
  });
});
