// buildah, syft, cosign and gh are stand-ins here. The lab's scenario `publishing` runs the first three.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { imagesOf } from "../../../cli/images/list";
import { readStack } from "../../../cli/stack-file";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { releases } from "../../../lib/settings/releases";
import { inProject, stackFileOf } from "../../support/project";
import { stack } from "../components/stacks";

const script = resolve("images/publish.sh");
const tools = ["buildah", "syft", "cosign", "gh"].map((name) => `bin/${name}`);
const standIn = `#!/bin/bash
call="\${0##*/} $*"
echo "$call" >>calls
[[ -z $FAILING || $call != *"$FAILING"* ]] || exit 1
case $call in
  "buildah push"*) echo "sha256:$(sha256sum <<<"$5" | cut -c -64)" >"$4" ;;
  "gh pr list"*) grep --count "^gh pr create" calls || true ;;
esac`;

function withTools(work: () => unknown): Promise<unknown> {
  return inProject({ calls: "", ...Object.fromEntries(tools.map((tool) => [tool, standIn])) }, () => {
    for (const tool of tools) chmodSync(tool, 0o755);
    return work();
  });
}

function publish(line: string, env: Record<string, string> = {}) {
  const PATH = [resolve("bin"), process.env.PATH].join(delimiter);
  return spawnSync(script, line.split(" "), { env: { PATH, COSIGN_KEY: "key", ...env }, encoding: "utf8" });
}

const calls = (start: string): string[] =>
  readFileSync("calls", "utf8")
    .split("\n")
    .filter((line) => line.startsWith(start));

const push = "push registry.example.com/compute digests";

describe("images/publish.sh", () => {
  it("builds nova for every release, and Ceph's clients on the newer Ceph", () =>
    withTools(() => {
      assert.equal(publish("build", { CEPH_REPOSITORY: "https://ceph.example.com", BASE: "" }).status, 0);
      const built = calls("buildah build").map((line) => /--tag \S+\/(\S+) --build-arg BASE=\S+\/(\S+)/.exec(line));
      assert.deepEqual(
        built.map((match) => `${match?.[1]} from ${match?.[2]}`),
        [
          "libvirt-base from debian:13-slim",
          "nova-base from debian:12-slim",
          "libvirt from libvirt-base",
          "keepalived from debian:12-slim",
          "watch from node:24-trixie-slim",
          ...releases.map((release) => `nova:${release} from nova-base`),
        ],
      );
    }));

  it("writes digests with which a stack of each release, and its canary, runs no default image but the exporter", () =>
    withTools(async () => {
      assert.equal(publish(push).status, 0);
      const pools = { canary: { extends: ["release-2026-2"] } };
      const watch = { enabled: true, credentials: { secret: "admin" } };
      for (const release of releases) {
        const settings = stack({ include: [`digests/${release}.yaml`, "digests/pools.yaml"], pools, watch });
        writeFileSync("Pulumi.a.yaml", JSON.stringify(stackFileOf(settings)));
        const plan = planOf(parseStack(await readStack("Pulumi.a.yaml")));
        const own = imagesOf(plan).filter(({ image }) => !image.includes("exporter"));
        assert.deepEqual([plan.settings.release, plan.settings.pools.canary.release], [release, "2026.2"]);
        assert.deepEqual(plan.warnings, []);
        assert.ok(own.some(({ image }) => image.includes(`/nova:${release}-`)));
        assert.ok(own.some(({ image }) => image.includes("/watch:")));
        for (const { source } of own)
          assert.equal(calls("cosign sign ").filter((one) => one.endsWith(source)).length, 1);
      }
    }));

  it("writes no digest unless every image has its SBOM and its signature", async () => {
    for (const FAILING of ["buildah push", "syft scan", "cosign attest", "cosign sign "])
      await withTools(() => assert.deepEqual([publish(push, { FAILING }).status, existsSync("digests")], [1, false]));
  });

  it("pushes nothing after bad input, and says what is wrong", () =>
    withTools(() => {
      for (const [line, env, words] of [
        ["push https://registry.example.com digests", {}, /no scheme/],
        [push, { COSIGN_KEY: "" }, /COSIGN_KEY is not set/],
        [push, { RELEASES: "2025.2 2024.1" }, /2024\.1, which is not supported; choose from 2025\.1/],
        [push, { FAILING: "image localhost/openstack-compute/nova:2026.1" }, /nova:2026\.1 has not been built/],
        ["publish", {}, /^Usage/],
      ] as const) {
        const { status, stderr } = publish(line, env);
        assert.equal(status, 2);
        assert.match(stderr, words);
      }
      assert.deepEqual(calls("buildah push"), []);
    }));

  it("gives the registry's password to no program as an argument", () =>
    withTools(() => {
      assert.equal(publish(push, { REGISTRY_USER: "robot", REGISTRY_PASSWORD: "hunter2" }).status, 0);
      assert.deepEqual(calls("buildah login"), [
        "buildah login --username robot --password-stdin registry.example.com",
      ]);
      assert.doesNotMatch(calls("").join(), /hunter2/);
    }));

  it("keeps one pull request, with the newest digests and nothing else", () =>
    withTools(() => {
      const git = (line: string) => execFileSync("git", line.split(" "), { encoding: "utf8" }).trim();
      for (const line of ["init -q --bare remote", "init -q -b main", "remote add origin remote"]) git(line);
      git("-c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first");
      for (const RELEASES of ["2025.1", "2025.2"]) {
        git("switch -q main");
        publish(push, { RELEASES });
        const { status, stderr } = publish("propose digests");
        assert.equal(status, 0, stderr);
      }
      const proposed = git("-C remote ls-tree -r --name-only image-digests").split("\n");
      assert.deepEqual(proposed, ["digests/2025.2.yaml", "digests/cosign.pub", "digests/pools.yaml"]);
      assert.equal(calls("gh pr create").length, 1);
    }));
});
