import type { Ask } from "../../lib/daemon";
import { script } from "../../lib/workload/containers";

/** scripts/questions.py answers them. */
type Question = "host" | "abandoned" | "quiesce" | "resume";

/** Gives nothing while nova has not started, and from a pod of an earlier release, which lacks the script. */
export async function askNova<T>(ask: Ask, question: Question): Promise<T | undefined> {
  const ifThere = ["bash", "-c", '[[ ! -e /pod/$0 ]] || exec "$@"', "ask_nova.py"];
  const reply = await ask([...ifThere, ...script("ask_nova.py", question)]);
  const { answer, error } = JSON.parse(reply || "{}") as { answer?: T | null; error?: string };
  if (error) throw new Error(error);
  return answer ?? undefined;
}
