// All that computectl imports of the stack: what can be computed without Pulumi or a cluster.
export { deployedTerms, type Terms } from "../keepalived/terms";
export { headings, notChecked, unseenRotations } from "./finding";
export { holdsSecret } from "./include";
export { checkupsOf, daemons, type Plan, planOf, render } from "./plan";
export { anyRelease, parseStack, type Settings } from "./schema";
export { layersFrom, layersFromEngine, type StackFile, stackFileIn } from "./stack-file";
