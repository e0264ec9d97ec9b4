// What a node's BMC runs. Usage: switch-power.ts NODE on|off
import { runMain } from "../../../tools/run-main";
import { nodes } from "./node";

runMain(async () => {
  const [name, state] = process.argv.slice(2);
  const node = nodes.find((candidate) => candidate.name === name);
  if (!node) throw new Error(`The lab has no node ${name}.`);
  if (state === "off") await node.cutPower();
  else if (!node.running) await node.boot();
});
