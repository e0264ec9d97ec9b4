import { readFileSync } from "node:fs";
import { join } from "node:path";
import { NotUnderstood } from "../../lib/checkup";
import type { Ask } from "../../lib/daemon";
import { script } from "../../lib/workload/containers";

/** scripts/questions.py answers them. */
type Question = "host" | "abandoned" | "quiesce" | "resume";

/** Gives nothing while nova has not started. A pod of 0.2.0 or earlier lacks the script, and tells only of its work. */
export async function askNova<T>(ask: Ask, question: Question): Promise<T | undefined> {
  const ifThere = ["bash", "-c", '[[ ! -e /pod/$0 ]] || exec "$@"', "ask_nova.py"];
  const reply = (await ask([...ifThere, ...script("ask_nova.py", question)])) || (await askOldNova(ask, question));
  const { answer, error } = JSON.parse(reply || "{}") as { answer?: T | null; error?: string };
  if (error) throw new Error(error);
  return answer ?? undefined;
}

async function askOldNova(ask: Ask, question: Question): Promise<string> {
  if (question !== "quiesce" && question !== "resume") throw new NotUnderstood("it has no ask_nova.py");
  return ask(["python3", "-B", "-c", readFileSync(join(__dirname, "ask_old_nova.py"), "utf8"), question]);
}
