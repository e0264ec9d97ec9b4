// All that computectl imports of the stack: what can be computed without Pulumi or a cluster.
export { deployedTerms, type Terms } from "../keepalived/terms";
export { headings, notChecked, unseenRotations } from "./finding";
export { checkupsOf, daemons, type Plan, planOf, render } from "./plan";
export { isCredential, parseStack, type Settings } from "./schema";
export { layersFrom, layersFromEngine, type StackFile, stackFileIn, writtenIn } from "./stack-file";
