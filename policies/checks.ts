// The checks without Pulumi, for whatever has manifests and no engine.
export { evaluate, type Finding, findingsOf } from "./evaluate";
export { proposalFor } from "./grants/proposal";
export { InvalidGrants, parseSettings } from "./grants/settings";
export { Field, type FieldPath } from "./model/field";
export type { Policy, Settings, Severity } from "./model/policy";
export { Resource } from "./model/resource";
export { policies } from "./rules";
