// computectl's one door to the stack: all that can be known of it with no engine and no cluster.
export { type Terms, termsAnnotation, termsOfFirstRelease } from "../keepalived/terms";
export { fromEngine } from "./engine-config";
export { headings, notChecked, unseenRotations } from "./finding";
export { holdsSecret } from "./include";
export { checkupsOf, daemons, type Plan, planOf, render } from "./plan";
export { projectAt, stackFileName } from "./project-file";
export { anyRelease, parseStack, type Settings } from "./schema";
export { SettingsFile } from "./settings-file";
export { layersFrom, layersFromEngine, type StackFile, stackFileIn } from "./stack-file";
