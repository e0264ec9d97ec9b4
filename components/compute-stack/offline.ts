// computectl's one door to the stack: all that can be known of it with no engine and no cluster.
export type { Instance } from "../keepalived/schema";
export { type Terms, termsAnnotation, termsOfFirstRelease } from "../keepalived/terms";
export { fromEngine } from "./engine-config";
export { headings, notChecked, unseenRotations } from "./finding";
export { daemons, type Plan, planOf, render } from "./plan";
export { parseStack, type Settings } from "./schema";
export { settingsIn, UnreadableStackFile } from "./stack-file";
