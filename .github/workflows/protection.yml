# A branch can rewrite any workflow, so only an environment's own rules keep its secrets from it. This fails without them.
name: Protection

on:
  workflow_call:
    inputs:
      stack:
        description: One of STACKS. By default, all of them.
        type: string
      suffix:
        description: What follows the stack's name in its environment's.
        type: string
      environment:
        description: One that belongs to no stack, to check in place of theirs.
        type: string
      commit:
        description: What will run in place of main, if someone named that by hand.
        type: string
    outputs:
      reviewed:
        description: As JSON, the stacks whose environment waits for a reviewer.
        value: ${{ jobs.check.outputs.reviewed }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: read
    outputs:
      reviewed: ${{ steps.environments.outputs.result }}
    steps:
      - id: environments
        uses: actions/github-script@v9
        env:
          STACKS: ${{ vars.STACKS }}
          STACK: ${{ inputs.stack }}
          SUFFIX: ${{ inputs.suffix }}
          ENVIRONMENT: ${{ inputs.environment }}
          COMMIT: ${{ inputs.commit }}
        with:
          script: |
            const { STACKS, STACK, SUFFIX, ENVIRONMENT, COMMIT } = process.env;
            if (context.eventName !== "pull_request" && context.ref !== "refs/heads/main")
              throw new Error("Start this workflow from main.");
            if (COMMIT && !/^[0-9a-f]{40}$/.test(COMMIT))
              throw new Error("Give the commit's full hash. A branch can change after you have read it.");
            const stacks = JSON.parse(STACKS || "[]").filter((stack) => !STACK || stack === STACK);
            if (STACK && stacks.length === 0) throw new Error(`${STACK} is not in the repository variable STACKS.`);

            // "Protected branches only" admits every branch of a repository that protects none.
            async function onlyMain(environment, policy) {
              if (!policy?.custom_branch_policies) return false;
              const { data } = await github.rest.repos.listDeploymentBranchPolicies(environment);
              // With no rule in the list, GitHub admits every branch too.
              const rules = data.branch_policies;
              return rules.length > 0 && rules.every(({ name, type }) => name === "main" && type !== "tag");
            }

            const reviewed = [];
            for (const stack of ENVIRONMENT ? [ENVIRONMENT] : stacks) {
              const name = stack + SUFFIX;
              const environment = { ...context.repo, environment_name: name };
              const { data } = await github.rest.repos.getEnvironment(environment).catch((error) => {
                throw new Error(`Cannot read the environment ${name}: ${error.message}. See docs/ci.md.`);
              });
              if (data.protection_rules?.some(({ reviewers }) => reviewers?.length > 0)) reviewed.push(stack);
              else if (await onlyMain(environment, data.deployment_branch_policy)) core.info(`${name} has no reviewers, and only main may use it.`);
              else throw new Error(`Other branches can read the secrets of ${name}. Give it required reviewers, or select main as its only deployment branch.`);
            }
            return reviewed;
