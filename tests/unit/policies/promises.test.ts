import assert from "node:assert/strict";
import { UNKNOWN } from "../../../policies/model/field";
import { daemonSet, findings } from "./support";

const MARKER = "s3cr3t-marker";

function verdicts(policy: string, refused: Record<string, object>, accepted: Record<string, object>) {
  describe(policy, () => {
    for (const [what, object] of Object.entries(refused)) {
      it(`refuses ${what}`, () => {
        const found = findings(policy, object);
        assert.equal(found.length, 1, JSON.stringify(found));
        assert.ok(!JSON.stringify(found).includes(MARKER));
      });
    }
    for (const [what, object] of Object.entries(accepted)) {
      it(`accepts ${what}`, () => assert.deepEqual(findings(policy, object), []));
    }
  });
}

const image = (reference: string) => daemonSet({}, { image: reference });
verdicts(
  "image-digest",
  { "a tag": image("example.com/app:1"), "a short digest": image("example.com/app@sha256:abc") },
  { "a tag with a digest": image(`example.com/app:1@sha256:${"0".repeat(64)}`) },
);

const role = (rule: object) => ({ kind: "Role", rules: [{ apiGroups: [""], resources: ["secrets"], ...rule }] });
const binding = (name: string) => ({ kind: "RoleBinding", roleRef: { kind: "ClusterRole", name } });
const aggregate = (selector: object) => ({
  kind: "ClusterRole",
  aggregationRule: { clusterRoleSelectors: [selector] },
});
verdicts(
  "secret-access",
  {
    list: role({ verbs: ["list"] }),
    wildcards: { ...role({ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }), kind: "ClusterRole" },
    "an empty list of names": role({ verbs: ["get"], resourceNames: [] }),
    "the empty name": role({ verbs: ["list"], resourceNames: [""] }),
    "unknown verbs": role({ verbs: UNKNOWN }),
    "a binding to edit": binding("edit"),
    "a binding to a system role that reads them": binding("system:aggregate-to-edit"),
    "an aggregate of every role": aggregate({}),
    "an aggregate of edit's parts": aggregate({
      matchLabels: { "rbac.authorization.k8s.io/aggregate-to-edit": "true" },
    }),
    "an aggregate of all roles but some": aggregate({ matchExpressions: [{ key: "own", operator: "DoesNotExist" }] }),
  },
  {
    "named Secrets": role({ verbs: ["get"], resourceNames: ["one"] }),
    "create alone": role({ verbs: ["create"] }),
    "every resource of another group": role({ apiGroups: ["apps"], resources: ["*"], verbs: ["*"] }),
    "a binding to view": binding("view"),
    "an aggregate by a label of its own": aggregate({ matchLabels: { own: "true" } }),
    "an aggregate by an expression of its own": aggregate({ matchExpressions: [{ key: "own", operator: "Exists" }] }),
  },
);

const variable = (name: string, value: unknown) => daemonSet({}, { env: [{ name, value }] });
const file = (text: unknown) => ({ kind: "ConfigMap", data: { "app.conf": text } });
verdicts(
  "plain-credentials",
  {
    "a password in a variable": variable("OS_PASSWORD", MARKER),
    "a bare secret": variable("JWT_SECRET", MARKER),
    "a client's secret that is made of words": variable("OIDC_CLIENT_SECRET", "correct-horse"),
    "a secret that is no name": variable("DB_SECRET", "hunter2"),
    "a long key under a Secret's name": variable("TLS_SECRET", "0123456789abcdef".repeat(2)),
    "the password password": file("password = password"),
    "an unknown password": variable("OS_PASSWORD", UNKNOWN),
    "a URL with a password": variable("TRANSPORT", `rabbit://nova:${MARKER}@rabbit:5672/`),
    "a key that is named as a credential": { kind: "ConfigMap", data: { "api-key": MARKER } },
    "an INI setting": file(`[placement]\r\npassword = ${MARKER}\r\n`),
    "a YAML setting": file(`auth:\n  - token: "${MARKER}"`),
    "a setting in one line of JSON": file(JSON.stringify({ user: "nova", password: MARKER })),
    "a shell variable": file(`#!/bin/bash\nexport OS_PASSWORD=${MARKER}`),
    "a string in a program": { kind: "ConfigMap", data: { "login.py": `password = "${MARKER}"` } },
    "a Ceph keyring": file(`[client.cinder]\nkey = AQ${"A".repeat(36)}==`),
    "a private key": file(`-----BEGIN EC PRIVATE KEY-----\n${MARKER}`),
    "a PGP key": file(`-----BEGIN PGP PRIVATE KEY BLOCK-----\n${MARKER}`),
    "a VRRP password": file(`authentication {\n  auth_pass ${MARKER}\n}`),
    binaryData: { kind: "ConfigMap", binaryData: { conf: btoa(`password=${MARKER}`) } },
    "a private key in one line of JSON": file(JSON.stringify({ pem: `-----BEGIN PRIVATE KEY-----\n${MARKER}` })),
    "a password before a blank": file(`password=${MARKER},user=\${USER}`),
    "an encrypted private key": file("-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n"),
    "a URL with a password after one with a blank": file(`a = rabbit://u:__PW__@a/,rabbit://u:${MARKER}@b/`),
    ...Object.fromEntries(
      [
        "db:hunter2",
        "/8Jq+Zx0aB==",
        "pkcs11:token=a;pin-value=1234",
        "Sup3r(pw)",
        "@dm1n",
        "*x7Kq",
        "!vaulted1",
        "a:b",
      ].map((value) => [`a password that is nearly a reference, ${value}`, variable("DB_PASSWORD", value)]),
    ),
    "data that is unknown as a whole": { kind: "ConfigMap", data: UNKNOWN },
  },
  {
    "a reference": daemonSet({}, { env: [{ name: "OS_PASSWORD", valueFrom: { secretKeyRef: { name: "a" } } }] }),
    "a URL that is put together in the pod": variable("TRANSPORT", "rabbit://nova:$(PASSWORD)@rabbit/"),
    "a port and a mail address in one line": file(JSON.stringify({ url: "http://app:80", mail: "ops@example.com" })),
    "the path of a password": variable("PASSWORD_FILE", "password.txt"),
    "the name of a Secret": variable("TLS_SECRET_NAME", "libvirt-tls"),
    "the name of a Secret in a variable that ends in SECRET": variable("POOL_SECRET", "volume-keyring"),
    "a name of words": variable("BACKUP_SECRET", "storage/s3-backup-2"),
    "a chart's references": file("existingSecret: db\nsecretKey: admin-password\nprivate_key: tls.key"),
    "references into a store": file("token: vault:kv/data/app#token\npassword: ref+awssecrets://db"),
    "the name of a variable": file("password: OS_PASSWORD"),
    "settings about credentials": file("auth_type = password\nsend_service_user_token = true\nrbd_secret_uuid = 1-2"),
    "a script's variables": file("#!/usr/bin/env python3\ntoken = read_token()"),
    ...Object.fromEntries(
      [
        "exec ovsdb-server \\\n  --private-key=db:Open_vSwitch,SSL,private_key",
        "private_key = pkcs11:token=host;object=key",
        "private_key: certs/server.der",
        "private_key = keys/id_ed25519",
        "private_key = C:\\keys\\host",
        "secret_key = awskms:///alias/app",
        "password = barbican:5f2c",
        "token: https://vault.example.com/v1/secret/app",
        "password: !vault |",
        "password: *admin_password",
        "password: ((admin_password))",
        "password = @PASSWORD@",
        "password = prefix-${SUFFIX}",
        'export TOKEN=\\"$TOKEN\\"',
        "password = os.environ['PASSWORD']",
        "token = var.api_token",
        "url = mysql://nova:__DB_PASSWORD__@db/nova",
        "auth_pass {{ vrrp_password }}",
        "grep -q -- '-----BEGIN PRIVATE KEY-----' \"$file\"",
        "-----BEGIN PRIVATE KEY-----\n${KEY}\n-----END PRIVATE KEY-----",
      ].map((text) => [`the reference in ${JSON.stringify(text)}`, file(text)]),
    ),
    "a file that is not known yet": file(UNKNOWN),
    "a Secret": { kind: "Secret", stringData: { password: MARKER } },
  },
);

const certificate = (spec: object) => ({ apiVersion: "cert-manager.io/v1", kind: "Certificate", spec });
verdicts(
  "ca-key-rotation",
  {
    "a CA with no rotation policy": certificate({ isCA: true }),
    "a CA that always rotates": certificate({ isCA: true, privateKey: { rotationPolicy: "Always" } }),
  },
  {
    "a CA that never rotates": certificate({ isCA: true, privateKey: { rotationPolicy: "Never" } }),
    "a leaf that does": certificate({ privateKey: { rotationPolicy: "Always" } }),
  },
);

const dns = (dnsPolicy?: string) => daemonSet({ hostNetwork: true, dnsPolicy });
verdicts(
  "host-network-dns",
  { "the default": dns(), ClusterFirst: dns("ClusterFirst") },
  { "the cluster's DNS": dns("ClusterFirstWithHostNet"), "the node's": dns("Default"), "a pod network": daemonSet() },
);

function surging(maxSurge: unknown, spec = {}, type = "RollingUpdate") {
  const object = daemonSet(spec);
  return { ...object, spec: { ...object.spec, updateStrategy: { type, rollingUpdate: { maxSurge } } } };
}
verdicts(
  "hypervisor-surge",
  {
    "a number": surging(1),
    "a percentage": surging("10%"),
    "a daemon that shares any node's network": surging(1, { nodeSelector: {}, hostNetwork: true }),
  },
  {
    zero: surging("0%"),
    OnDelete: surging(1, {}, "OnDelete"),
    "an ordinary daemon elsewhere": surging(1, { nodeSelector: { role: "web" } }),
  },
);

const sharing = (mountPath: string, others: string[] = [], spec = {}) =>
  daemonSet(spec, {
    volumeMounts: [{ mountPath, mountPropagation: "Bidirectional" }, ...others.map((path) => ({ mountPath: path }))],
  });
verdicts(
  "nested-mounts",
  {
    "a mount below": sharing("/var/lib/nova/", ["/var/lib/nova/x"]),
    "the token below /run": sharing("/run"),
    "the termination log below /dev": sharing("/dev"),
  },
  {
    "mounts beside and above": sharing("/var/lib/nova", ["/var/lib/nova2", "/var/lib"]),
    "/run without a token": sharing("/run", [], { automountServiceAccountToken: false }),
  },
);
