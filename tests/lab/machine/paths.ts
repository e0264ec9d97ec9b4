import { join } from "node:path";
import { cacheDirectory } from "../../../tools/toolchain";

const labDirectory = join(cacheDirectory, "lab");

/** Everything that belongs to the running lab. It goes with the lab. */
export const stateDirectory = join(labDirectory, "state");

/** The daemons' logs and the evidence of failed scenarios. They stay until the next lab starts. */
export const logDirectory = join(labDirectory, "logs");

export function labFile(path: string): string {
  return join(__dirname, "../files", path);
}
