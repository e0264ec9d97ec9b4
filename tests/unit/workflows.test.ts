import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { runInNewContext } from "node:vm";
import { parse } from "yaml";
import { inProject } from "../support/project";

const workflow = (name: string) => parse(readFileSync(`.github/workflows/${name}.yml`, "utf8"));
const withSecrets = { deploy: "up", drift: "drift", preview: "preview" };

describe("the workflows", () => {
  it("deploy only when someone starts one, and then the one stack", () => {
    const { on, jobs } = workflow("deploy");
    assert.deepEqual([Object.keys(on), jobs.up.environment], [["workflow_dispatch"], "${{ inputs.stack }}"]);
  });

  it("enter an environment only after its protection was checked, and let a cancel reach what runs there", () => {
    for (const [name, job] of Object.entries(withSecrets)) {
      const { protection, [job]: guarded } = workflow(name).jobs;
      assert.equal(guarded.needs, "protection");
      assert.equal(guarded.environment.replace(/.*\}\}/, ""), protection.with.suffix ?? "");
      const steps = guarded.steps.filter(({ env }) => env?.PULUMI_CONFIG_PASSPHRASE);
      assert.ok(steps.length > 0);
      for (const { run } of steps) assert.match(run.trim().split("\n").at(-1), /^exec [^|]*$/);
    }
  });

  it("keep the registry's secrets from the build of images, and from the job that may write to the repository", () => {
    const { protection, publish, propose } = workflow("images").jobs;
    assert.deepEqual([publish.needs, publish.environment], ["protection", protection.with.environment]);
    assert.deepEqual([publish.permissions, propose.environment], [{ contents: "read" }, undefined]);
    const holders = [publish.env, ...publish.steps, ...propose.steps].filter((one) =>
      JSON.stringify(one).includes("secrets."),
    );
    assert.deepEqual(
      holders.map(({ run }) => /publish\.sh (\w+)/.exec(run)?.[1]),
      ["push"],
    );
  });

  it("give the pack the grants file that the program finds", async () => {
    const [{ run }, cli] = [workflow("deploy").jobs.up.steps.at(-1), resolve("cli")];
    const files = { pulumi: '#!/bin/sh\necho "$$ $#" "$@"', "Pulumi.prod.yaml": "config: { grants: my grants.json }" };
    const { pid, stdout } = await inProject({ ...files, "my grants.json": {} }, (directory) => {
      chmodSync("pulumi", 0o755);
      symlinkSync(cli, "cli");
      const env = { ...process.env, STACK: "acme/prod", PATH: [directory, process.env.PATH].join(delimiter) };
      return spawnSync("bash", ["-eo", "pipefail", "-c", run], { env, encoding: "utf8" });
    });
    assert.equal(
      stdout,
      `${pid} 8 up --stack acme/prod --yes --policy-pack policies --policy-pack-config my grants.json\n`,
    );
  });
});

describe("the check of the stacks' environments", () => {
  const { script } = workflow("protection").jobs.check.steps[0].with;
  const selected = (...branch_policies: object[]) => ({
    protection_rules: [{ type: "branch_policy" }],
    deployment_branch_policy: { protected_branches: false, custom_branch_policies: true },
    branch_policies,
  });
  const main = { name: "main", type: "branch" };
  const environments = {
    "reviewed-preview": { protection_rules: [{ type: "required_reviewers", reviewers: [{ type: "Team" }] }] },
    "main-preview": selected(main),
    "pattern-preview": selected(main, { name: "*", type: "branch" }),
    "empty-preview": selected(),
    "tag-preview": selected({ name: "main", type: "tag" }),
    "protected-preview": {
      protection_rules: [{ type: "branch_policy" }],
      deployment_branch_policy: { protected_branches: true, custom_branch_policies: false },
    },
    "open-preview": { protection_rules: [{ type: "wait_timer", wait_timer: 5 }], deployment_branch_policy: null },
  };

  async function check(stacks: string[], context = {}, env = {}): Promise<string> {
    const getEnvironment = ({ environment_name: name }) =>
      name in environments ? Promise.resolve({ data: environments[name] }) : Promise.reject(new Error("Not Found"));
    const reviewed = await runInNewContext(`(async () => {${script}})()`, {
      process: { env: { STACKS: JSON.stringify(stacks), STACK: "", COMMIT: "", SUFFIX: "-preview", ...env } },
      context: { eventName: "pull_request", ref: "refs/pull/1/merge", ...context },
      github: { rest: { repos: { getEnvironment, listDeploymentBranchPolicies: getEnvironment } } },
      core: { info: () => undefined },
    });
    return reviewed.join();
  }

  it("lets a pull request preview only the stacks that wait for a reviewer", async () => {
    assert.equal(await check(["main", "reviewed"]), "reviewed");
  });

  it("fails for an environment that is open to another branch, or missing", async () => {
    for (const stack of ["open", "pattern", "empty", "tag", "protected"])
      await assert.rejects(check(["reviewed", stack]), new RegExp(`can read the secrets of ${stack}-preview`));
    await assert.rejects(check(["gone"]), /Cannot read the environment gone-preview/);
  });

  it("checks an environment that belongs to no stack, whatever the stacks are", async () => {
    assert.equal(await check(["open"], {}, { ENVIRONMENT: "main-preview", SUFFIX: "" }), "");
    await assert.rejects(check([], {}, { ENVIRONMENT: "open-preview", SUFFIX: "" }), /can read the secrets/);
  });

  it("fails for a start by hand from another branch, or with a misspelt stack", async () => {
    const byHand = (ref: string) => ({ eventName: "workflow_dispatch", ref });
    await assert.rejects(check(["main"], byHand("refs/heads/mine")), /from main/);
    await assert.rejects(check(["main"], byHand("refs/heads/main"), { STACK: "mian" }), /mian is not in/);
    assert.equal(await check(["open", "reviewed"], byHand("refs/heads/main"), { STACK: "reviewed" }), "reviewed");
  });

  it("takes only a full hash for the commit that someone has read", async () => {
    const { protection, preview } = workflow("preview").jobs;
    assert.equal(protection.with.commit, preview.steps[0].with.ref);
    for (const COMMIT of ["my-branch", "refs/pull/1/head", "93dab7a"])
      await assert.rejects(check(["main"], {}, { COMMIT }), /full hash/);
    assert.equal(await check(["reviewed"], {}, { COMMIT: "93dab7a0".repeat(5) }), "reviewed");
  });
});
