import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import type { KubernetesObject } from "@kubernetes/client-node";
import type { EngineEvent, StepEventMetadata } from "@pulumi/pulumi/automation";
import { byName } from "../../lib/settings/text";
import { reportVariable, violationIn } from "../../lib/stack/verdict";

/** A Kubernetes object as last applied, and as it would be. The engine has blanked its secrets. */
export interface Change<T = KubernetesObject> {
  action: "keep" | "create" | "update" | "replace" | "delete";
  kind: string;
  name: string;
  before?: T;
  after?: T;
}

export interface Violation {
  policy: string;
  level: string;
  message: string;
}

export interface Preview {
  stack: string;
  passed: boolean;
  config?: Record<string, string>;
  errors: string[];
  warnings: string[];
  violations: Violation[];
  objects: Change[];
}

const pack = dirname(require.resolve("#pack"));

export async function runPreview(stack: string, grants: string | undefined, signal: AbortSignal): Promise<Preview> {
  const policies = [`--policy-pack=${pack}`, ...(grants ? [`--policy-pack-config=${grants}`] : [])];
  const flags = [`--stack=${stack}`, ...policies, "--json", "--non-interactive", "--color=never"];
  const env = {
    ...process.env,
    [reportVariable]: "true",
    // Without this, --json leaves policy violations out.
    PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true",
    // Pulumi would add these to the flags.
    PULUMI_OPTION_POLICY_PACK: undefined,
    PULUMI_OPTION_POLICY_PACK_CONFIG: undefined,
  };
  const pulumi = spawn("pulumi", ["preview", ...flags], { env, stdio: ["ignore", "pipe", "pipe"] });
  // A CI runner signals only the process that it started.
  signal.addEventListener("abort", () => pulumi.kill("SIGINT"));
  const [output, complaint] = await Promise.all([text(pulumi.stdout), text(pulumi.stderr), once(pulumi, "close")]);

  // What follows the last newline is empty, or was cut short by a kill.
  const lines = output.split("\n").slice(0, -1);
  const events = lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line) as EngineEvent);
  const found = readEvents(events);
  const passed = pulumi.exitCode === 0 && !found.violations.some(({ level }) => level === "mandatory");
  const preview = { stack, passed, ...found };
  // A missing stack or a wrong passphrase ends it before there is any event.
  const isUnexplained = pulumi.exitCode !== 0 && preview.errors.length === 0;
  return isUnexplained ? { ...preview, errors: [complaint.trim() || "pulumi ended without a word"] } : preview;
}

export function readEvents(events: EngineEvent[]): Omit<Preview, "stack" | "passed"> {
  const diagnostics = events.flatMap(({ diagnosticEvent }) => diagnosticEvent ?? []);
  const messages = (severity: string): string[] =>
    diagnostics.filter((one) => one.severity === severity && !one.ephemeral).map(({ message }) => message.trim());
  const ofPack = events
    .flatMap(({ policyEvent }) => policyEvent ?? [])
    .map(({ policyName, enforcementLevel, message }) => ({
      policy: policyName,
      level: enforcementLevel,
      message: message.trim(),
    }));
  // The program has the stack's own grants, and sees its objects before any transform. Mostly the two agree.
  const ofProgram = messages("warning")
    .flatMap((message) => violationIn(message) ?? [])
    .filter(({ level, message }) => !ofPack.some((one) => one.level === level && one.message.includes(message)));
  return {
    config: events.find(({ preludeEvent }) => preludeEvent)?.preludeEvent?.config,
    errors: messages("error"),
    warnings: messages("warning").filter((message) => !/^using \S+ from \$PATH/.test(message) && !violationIn(message)),
    violations: [...ofPack, ...ofProgram],
    objects: objectsIn(events),
  };
}

const actions: Record<string, Change["action"] | undefined> = {
  same: "keep",
  create: "create",
  update: "update",
  replace: "replace",
  delete: "delete",
};

/** The provider writes every object of a rendered stack anew. Secrets are blanked, so equal inputs alone prove nothing. */
function isIdle({ old, new: next, diffs, detailedDiff }: StepEventMetadata): boolean {
  return !diffs?.length && Object.keys(detailedDiff ?? {}).length === 0 && isDeepStrictEqual(old?.inputs, next?.inputs);
}

function objectsIn(events: EngineEvent[]): Change[] {
  const steps = events.flatMap(({ resourcePreEvent }) => resourcePreEvent?.metadata ?? []);
  const changes = steps.flatMap((step): Change[] => {
    const action = step.op === "update" && isIdle(step) ? "keep" : actions[step.op];
    const [before, after] = [step.old, step.new].map((state) => state?.inputs as KubernetesObject | undefined);
    const { kind = "", metadata } = after ?? before ?? {};
    return action && step.type.startsWith("kubernetes:")
      ? [{ action, kind, name: metadata?.name ?? "", before, after }]
      : [];
  });
  // The engine's order differs from run to run.
  return changes.sort((a, b) => byName(a.name, b.name) || byName(a.kind, b.kind));
}
