import { controlPlane, vip, volumes } from "../../stacks";

export interface Example {
  from: unknown;
  to: unknown;
  /** The section that takes those values, where the setting cannot change alone. */
  at?: string;
  /** Other settings, by their paths, that the stack needs on both sides. */
  beside?: Record<string, unknown>;
}

export type Answer = { kind: "harmless"; why: string } | ({ kind: "reported" | "stopped" } & Example);

type More = Pick<Example, "at" | "beside">;

/** No change to it hurts a running guest, a held address or a pod that is left outdated. */
export const harmless = (why: string): Answer => ({ kind: "harmless", why });

/** This change goes through, and `impact` says what it does: in a caution, for later guests, or to an address. */
export const reported = (from: unknown, to: unknown, more?: More): Answer => ({ kind: "reported", from, to, ...more });

/** This change is a hard stop. */
export const stopped = (from: unknown, to: unknown, more?: More): Answer => ({ kind: "stopped", from, to, ...more });

/** The stack in which an example is tried. In a path, NAME is the entry `one`, and [] the first item. */
export const exampleStack = {
  cluster: { context: "test" },
  controlPlane,
  ceph: { one: volumes, other: volumes },
  keepalived: { instances: { one: vip } },
};
