import type { Advice } from "../advice";
import { itemsIn } from "./memory";

/** One fact, before and after an update. */
export interface Change {
  /** With its pool, if it is one pool's. */
  name: string;
  old: string;
  current: string;
  /** Another fact of the same pool, after the update. */
  wanted: (fact: string) => string | undefined;
  /** Likewise, before it. */
  applied: (fact: string) => string | undefined;
}

export interface Rule {
  /** The facts that it is about, without their pool. */
  facts: RegExp;
  /** Which changes do the harm. All do, if this is left out. */
  when?: (change: Change) => boolean;
  /** Removing the fact does the harm too. Most facts go only with their pool or entry, which has its own hard stop. */
  orGone?: true;
  /** Facts that the same edit changes, and whose hard stop says enough. */
  unless?: string[];
  /** Says what happens, for a fact whose name and value would tell an operator nothing. */
  headline?: string;
  /** What would break, and the harmless way if there is one. */
  harm: string | ((change: Omit<Change, "current"> & { current?: string }, advice: Advice) => string);
}

export function losesItem({ old, current }: Change): boolean {
  return itemsIn(old).some((item) => !itemsIn(current).includes(item));
}

export function gainsItem({ old, current }: Change): boolean {
  return itemsIn(current).some((item) => !itemsIn(old).includes(item));
}

export function becomes(value: string): (change: Change) => boolean {
  return ({ current }) => current === value;
}
