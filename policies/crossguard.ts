import { type ResourceValidationArgs, type ResourceValidationPolicy, UnknownValueError } from "@pulumi/policy";
import { AnalyzerService } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import { type ConfigureAnalyzerRequest, EnforcementLevel } from "@pulumi/pulumi/proto/analyzer_pb";
import { evaluate } from "./evaluate";
import { parseSettings } from "./grants/settings";
import { Field, UNKNOWN } from "./model/field";
import type { Policy, Settings } from "./model/policy";
import { Resource } from "./model/resource";

type Sections = ReturnType<ConfigureAnalyzerRequest["getPolicyconfigMap"]>;

export function resourcePolicy(policy: Policy, settings: () => Settings): ResourceValidationPolicy {
  const { name, displayName, description, severity, url, remediationSteps, framework } = policy;
  return {
    name,
    displayName,
    description,
    severity,
    url,
    remediationSteps,
    framework,
    enforcementLevel: policy.level,
    validateResource: (args, report): void => {
      if (!args.type.startsWith("kubernetes:")) return;
      for (const finding of evaluate(policy, resourceOf(args), settings())) report(finding.message);
    },
  };
}

/**
 * The SDK shows a policy its own section of the grants file alone, and drops a section with a misspelt name in silence.
 * So read the engine's Configure request as it arrives: a fault in it then stops the run before any resource.
 */
export function watchConfiguration(): () => Settings {
  let settings: Settings | undefined;
  const decode = AnalyzerService.configure.requestDeserialize;
  AnalyzerService.configure.requestDeserialize = (bytes): ConfigureAnalyzerRequest => {
    const request = decode(bytes);
    const sections = request.getPolicyconfigMap();
    // Only what is thrown once the SDK's handler has the request reaches the user with its message.
    request.getPolicyconfigMap = (): Sections => {
      settings = parseSettings(grantsFileOf(sections));
      // The engine shows what a pack prints, and a pack has no other way to warn.
      for (const warning of settings.warnings) console.error(`warning: The grants file: ${warning}`);
      return sections;
    };
    return request;
  };
  return () => {
    if (!settings)
      throw new Error("Pulumi never configured the policy pack, so the pack has no grants to check against.");
    return settings;
  };
}

function grantsFileOf(sections: Sections): Record<string, unknown> {
  const file: Record<string, unknown> = {};
  sections.forEach((section, name) => {
    const level = Object.entries(EnforcementLevel).find(([, value]) => value === section.getEnforcementlevel());
    file[name] = { ...section.getProperties()?.toJavaScript(), enforcementLevel: level?.[0].toLowerCase() };
  });
  return file;
}

/** Tokens look like `kubernetes:apps/v1:DaemonSetPatch`. What is sent to the cluster is the `kind` in the inputs. */
function resourceOf({ type, props }: ResourceValidationArgs): Resource {
  const inputs = markUnknowns(props) as Record<string, unknown>;
  const [, apiVersion = "", tokenKind = ""] = type.split(":");
  if (apiVersion.startsWith("helm.sh/") && tokenKind === "Release") {
    const metadata = { name: inputs.name, namespace: inputs.namespace };
    return new Resource(new Field({ apiVersion, kind: tokenKind, metadata }));
  }
  const isPatch = tokenKind.endsWith("Patch") && tokenKind !== inputs.kind;
  return new Resource(new Field({ apiVersion, kind: tokenKind.replace(/Patch$/, ""), ...inputs }), isPatch);
}

/** CrossGuard throws when an unknown is read, and turns that into a mere advisory. A marker in its place cannot. */
function markUnknowns(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const read = (key: string): unknown => {
    try {
      return markUnknowns((value as Record<string, unknown>)[key]);
    } catch (error) {
      if (error instanceof UnknownValueError) return UNKNOWN;
      throw error;
    }
  };
  const keys = Object.keys(value);
  return Array.isArray(value) ? keys.map(read) : Object.fromEntries(keys.map((key) => [key, read(key)]));
}
