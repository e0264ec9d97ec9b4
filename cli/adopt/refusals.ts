import { lineOfText } from "../../lib/settings/text";
import { harmless, problem, type Verdict } from "./notes";

/** The verdicts that several readers give. */
export const verdicts = {
  same: harmless("The stack has the same setting"),
  own: harmless("The stack does this in its own way"),
  fixed: problem("The stack cannot run with this value; change it in the chart first"),
  unreadable: problem("It cannot be read; correct it in the chart, and run adopt again"),
};

const credential = /:\/\/\S{0,512}@|(password|passwd|secret|token|key)["']?\s*[=:]|PRIVATE KEY/i;

/** What keeps a text out of a stack file. `safePlace` says how to set it as a credential. */
export function refusalOfValue(value: string, safePlace: string): Verdict | undefined {
  if (!lineOfText.safeParse(value).success || value.includes("\uFFFD")) {
    return problem("It is not one line of UTF-8 text; correct it in the chart, or set it in the stack file by hand");
  }
  return credential.test(value) ? problem(`Its value seems to hold a credential; ${safePlace}`) : undefined;
}
