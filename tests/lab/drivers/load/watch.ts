// Follows one request to its end. A member sends it; the administrator looks on, since only it sees hosts and causes.
import { waitFor } from "../../../support/wait";
import { nova } from "../../cloud/openstack-api";
import type { Attempt, Fault, OperationName } from "./outcome";

export interface Request {
  operation: OperationName;
  send(): Promise<unknown>;
  /** The server's status afterwards. */
  status: string;
  /** nova sets no task state for it, so an idle server does not mean that it has ended. */
  taskless?: boolean;
  /** Throws unless the request had its effect outside nova. */
  verify?(): Promise<unknown>;
}

interface Details {
  status: string;
  fault?: { message: string };
  "OS-EXT-STS:task_state": string | null;
  "OS-EXT-SRV-ATTR:host": string | null;
}

interface Action {
  request_id: string;
  events: { event: string; result: string | null; details?: string | null; traceback?: string | null }[];
}

/** A request may wait for a node that goes quiet and restarts. */
const limitSeconds = 240;
/** nova records an action's result just after it clears the task state. */
const recordSeconds = 20;
const lookSeconds = 8;

/** Without the command line of the client that met it. */
function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message
    .replace(/(nsenter .*)?curl --silent.*ended with \d+:/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 400);
}

function unlessMissing(error: unknown): undefined {
  if (!String(error).includes("itemNotFound")) throw error;
  return undefined;
}

async function look(server: string): Promise<Details> {
  const found = await nova.get<{ server: Details }>(`/servers/${server}`).catch(unlessMissing);
  return found?.server ?? { status: "gone", "OS-EXT-STS:task_state": null, "OS-EXT-SRV-ATTR:host": null };
}

async function inError(server: string): Promise<boolean> {
  const { servers } = await nova.get<{ servers: unknown[] }>(`/servers?all_tenants=true&status=ERROR&uuid=${server}`);
  return servers.length > 0;
}

/** One server, whose owner sends one request at a time. */
export class Watch {
  /** Set by the request that creates it. */
  server = "";
  private host: string | null = null;
  private broken = false;
  private readonly judged = new Set<string>();

  async attempt(request: Request): Promise<Attempt> {
    const start = new Date();
    const hosts = new Set(this.host ? [this.host] : []);
    const fault = await request.send().then(
      () => this.follow(request, hosts),
      (error: unknown): Fault => ({ kind: "refused", reason: reasonOf(error) }),
    );
    this.broken ||= fault !== undefined;
    return { operation: request.operation, server: this.server, hosts: [...hosts], start, end: new Date(), fault };
  }

  private async follow(request: Request, hosts: Set<string>): Promise<Fault | undefined> {
    let [state, idleSince, lastLook] = ["unknown", Infinity, performance.now()];
    let action: Action | undefined;

    const verdict = async (): Promise<Fault | "done" | false> => {
      action = await this.action(action?.request_id);
      const events = action?.events ?? [];
      const busy = events.length === 0 || events.some(({ result }) => result === null);
      // nova asks Neutron twice for each look at a server, which would take half of the lab's processor time.
      const due = !busy || performance.now() - lastLook > lookSeconds * 1000 || request.operation === "delete";
      if (!due && !(await inError(this.server))) return false;
      lastLook = performance.now();

      const { status, fault, "OS-EXT-STS:task_state": task, "OS-EXT-SRV-ATTR:host": host } = await look(this.server);
      if (host) hosts.add((this.host = host));
      state = `${status}, with ${task ? `the task ${task}` : "no task"}`;
      // A client gives up at the first ERROR, whatever becomes of the server. An earlier failure's is not counted again.
      if (status === "ERROR" && !this.broken) {
        return { kind: "ERROR", reason: fault?.message ?? "nova records no fault" };
      }
      if (status === "gone" && request.status === status) return "done";
      if (task !== null || status === "BUILD" || status === "DELETED") {
        idleSince = Infinity;
        return false;
      }
      idleSince = Math.min(idleSince, performance.now());

      const failed = events.find(({ result }) => result === "Error");
      if (failed) {
        const cause = failed.details ?? failed.traceback?.trim().split("\n").at(-1);
        return { kind: "action failed", reason: `${failed.event}: ${cause ?? "nova records no cause"}` };
      }
      const ended = events.length > 0 && events.every(({ result }) => result === "Success");
      if (ended && status === request.status) return "done";
      if (request.taskless && !ended) return false;
      if (performance.now() - idleSince < recordSeconds * 1000) return false;
      return ended
        ? { kind: "wrong end state", reason: `the server is ${status}, not ${request.status}` }
        : { kind: "dropped", reason: `the server is ${state}, and nova never finished the action` };
    };

    const result = await waitFor("its end", verdict, limitSeconds, 1).catch((error: unknown): Fault => {
      const kind = idleSince === Infinity ? "timeout" : "dropped";
      return { kind, reason: `the server is ${state}. ${reasonOf(error)}` };
    });
    if (action) this.judged.add(action.request_id);
    if (result !== "done") return result;
    return request.verify?.().then(
      () => undefined,
      (error: unknown): Fault => ({ kind: "wrong end state", reason: reasonOf(error) }),
    );
  }

  /** nova's record of the present request. A new server has none until it is scheduled. */
  private async action(known?: string): Promise<Action | undefined> {
    const path = `/servers/${this.server}/os-instance-actions`;
    const listed = (): Promise<{ instanceActions: Action[] } | undefined> =>
      nova.get<{ instanceActions: Action[] }>(path).catch(unlessMissing);
    const id = known ?? (await listed())?.instanceActions[0]?.request_id;
    if (!id || this.judged.has(id)) return undefined;
    return (await nova.get<{ instanceAction: Action }>(`${path}/${id}`)).instanceAction;
  }
}
