import { settingsIn, UnreadableStackFile } from "../components/stack-file";
import { readText, UnreadableInput } from "./input";

export async function readStackFile(file: string): Promise<unknown> {
  try {
    return settingsIn(await readText(file));
  } catch (error) {
    if (!(error instanceof UnreadableStackFile)) throw error;
    throw new UnreadableInput(`${file}${error.line ? `:${error.line}` : ""}: ${error.message}`);
  }
}
