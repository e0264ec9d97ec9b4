// What holds in every case of the watch's scenarios.
import assert from "node:assert/strict";
import { waitFor } from "../../support/wait";
import { type Node, node1, nodes } from "../machine/node";
import { bmcOf, connectBmcs, pointAt } from "./bmcs";
import { forgetEvents, watchActions, watchSays } from "./watch";
import { sampleWriters } from "./writers";

/** All that watch may do in a case. */
interface Expected {
  /** Each as "NODE REASON". These it must do. */
  actions?: string[];
  /** These depend on a race. */
  perhaps?: string[];
  /** The only node whose BMC may get a command, which must be "off". */
  fenced?: Node;
}

/** Runs a case, in which no guest may run twice, and watch may do nothing but what is expected. */
export async function watched(
  { actions = [], perhaps = [], fenced }: Expected,
  work: () => Promise<void>,
): Promise<void> {
  await Promise.all([forgetEvents(), connectBmcs()]);
  const endSampling = sampleWriters();
  try {
    await work();
  } finally {
    await endSampling();
  }
  for (const node of nodes) {
    const commands = (await bmcOf(node).powerCommands()).map(({ command }) => command);
    assert.deepEqual(
      commands.filter((one) => node !== fenced || one !== "off"),
      [],
      `the BMC of ${node.name}`,
    );
  }
  // An Event follows what it tells of.
  await waitFor(
    "watch's Events",
    async () => {
      assert.deepEqual(
        (await watchActions()).filter((one) => !perhaps.includes(one)),
        actions.toSorted(),
      );
      return true;
    },
    20,
  );
}

/** Tells a watch that chose to do nothing from one that is stuck: this one notices a wrong BMC, and its correction. */
export async function assertAwake(other: Node): Promise<void> {
  await pointAt(node1, other);
  await watchSays(node1, /^BmcFault/);
  await pointAt(node1, node1);
  await watchSays(node1, /^BmcWorks/);
}
