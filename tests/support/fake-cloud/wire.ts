// The way between computectl and a cloud, with all that can go wrong on it.
import { once } from "node:events";
import { Unreachable } from "../../../lib/http/refusal";
import type { Incoming, Outgoing } from "../../../lib/http/transport";
import type { Credentials } from "../../../lib/openstack/credentials";
import { type Dialect, services, type ServiceType } from "../../../lib/openstack/services";
import { ApiError, refuse, stage } from "./model";

/** Each passes by itself. */
export const faults = [
  "500",
  "500 after acting",
  "refused connections",
  "hung request",
  "lost answer",
  "gateway's 404",
  "replaced pods",
  "scheduler's refusal",
  "slow cell",
] as const;

export type Fault = (typeof faults)[number];

const origin = "http://cloud.invalid";
const types = Object.keys(services) as ServiceType[];
const rootOf = (type: ServiceType): string => [origin, type, (services[type] as Dialect).version ?? "v1"].join("/");

export const credentials: Credentials = {
  url: `${origin}/identity`,
  auth: {},
  choices: Object.fromEntries(
    types.map((type) => [type, { types: [type], interfaces: ["public"] }]),
  ) as Credentials["choices"],
  route: { trustAdvice: "", proxyFor: () => undefined },
};

export const signedIn: Incoming = {
  status: 201,
  headers: { "x-subject-token": "token" },
  text: JSON.stringify({
    token: { catalog: types.map((type) => ({ type, endpoints: [{ interface: "public", url: rootOf(type) }] })) },
  }),
};

const errorForms: Record<ServiceType, (code: number, message: string) => object> = {
  compute: (code, message) => ({ computeFault: { code, message } }),
  "block-storage": (code, message) => ({ computeFault: { code, message } }),
  placement: (status, detail) => ({ errors: [{ status, detail }] }),
  network: (_, message) => ({ NeutronError: { message } }),
  image: (code, message) => ({ code: String(code), title: "", message }),
  identity: (code, message) => ({ error: { code, message } }),
  "key-manager": (code, description) => ({ code, title: "", description }),
};

/** A service's answer as it arrives, if it does. */
export async function exchange(
  service: ServiceType,
  { signal }: Outgoing,
  act: () => Promise<unknown>,
  fault?: Fault,
): Promise<Incoming> {
  if (fault === "refused connections")
    throw new Unreachable(`${origin}: connect ECONNREFUSED`, { code: "ECONNREFUSED", wasSent: false });
  if (fault === "gateway's 404") return { status: 404, headers: {}, text: "404 page not found" };
  if (fault === "hung request") await once(signal, "abort").then(() => signal.throwIfAborted());
  try {
    if (fault === "500") refuse(500, "Unexpected API Error.");
    const answer = await act();
    if (fault === "500 after acting") refuse(500, "Unexpected API Error.");
    if (fault === "lost answer")
      throw new Unreachable(`${origin}: socket hang up`, { code: "ECONNRESET", wasSent: true });
    return answer === undefined
      ? { status: 202, headers: {}, text: "" }
      : { status: 200, headers: {}, text: JSON.stringify(answer) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return {
      status: error.status,
      headers: {},
      text: JSON.stringify(errorForms[service](error.status, error.message)),
    };
  }
}

/** A pod's answer as it arrives, if it does. Kubernetes' client is not part of the fake, so none of its retries helps. */
export async function execution(act: () => Promise<string>, fault?: Fault): Promise<string> {
  if (fault === "hung request") await stage(20);
  if (fault && ["500", "refused connections", "hung request", "gateway's 404"].includes(fault))
    throw new Error(`the kubelet fails: ${fault}`);
  const answer = await act();
  if (fault === "500 after acting" || fault === "lost answer") throw new Error("the connection was cut");
  return answer;
}
