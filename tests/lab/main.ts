// `npm run lab`: real hypervisors on this machine, to try the product on. See docs/lab.md.
import { spawnSync } from "node:child_process";
import { Command } from "commander";
import { runMain } from "../../tools/run-main";
import { connectCloud, up } from "./drivers/deployment";
import { installLab, labIsUp, removeLab, startLab } from "./lifecycle";
import { node1 } from "./machine/node";
import { logDirectory } from "./machine/paths";
import { step } from "./machine/progress";
import { asOperator } from "./drivers/operator";
import { Server } from "./drivers/server";

async function bringUp(): Promise<void> {
  if (!labIsUp()) await startLab();
  await step("pulumi up", () => up());
  await step("connect Cinder and the console proxy", connectCloud);
  const [existing] = await Server.all();
  const { id } = existing ?? (await step("boot a guest", () => Server.bootLinux(node1)));
  console.log(`
The lab is up, and runs the server ${id}. Its daemons log to ${logDirectory}.

  npm run lab -- shell    opens a shell on the lab's network, in which these work:
    kubectl get pods --output wide
    pulumi preview
    computectl doctor --stack lab
    openstack console log show ${id}
  npm run lab -- down     removes the lab`);
}

async function bringDown(): Promise<void> {
  await removeLab();
  console.log("The lab is down.");
}

async function openShell(command: string[]): Promise<void> {
  const { program, args, options } = await asOperator(command.length > 0 ? command : ["bash"]);
  process.exitCode = spawnSync(program, args, { ...options, stdio: "inherit" }).status ?? 1;
}

const program = new Command("npm run lab --").enablePositionalOptions();
program.command("up", { isDefault: true }).description("start the lab, deploy to it and boot a guest").action(bringUp);
program.command("down").description("remove the lab, also after a crash; caches and logs stay").action(bringDown);
program.command("install").description("build the lab's roots and images, and start nothing").action(installLab);
program
  .command("shell [command...]")
  .description("run a shell, or one command, with kubectl, pulumi, computectl and openstack pointed at the lab")
  .passThroughOptions()
  .action(openShell);

runMain(() => program.parseAsync());
