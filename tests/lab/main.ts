// `npm run lab`: real hypervisors on this machine, to try the product on. See docs/lab.md.
import { spawnSync } from "node:child_process";
import { Command } from "commander";
import { runMain } from "../../tools/run-main";
import { kubernetesBinaries } from "../../tools/toolchain";
import { labStack, up } from "./drivers/deployment";
import { control } from "./machine/host";
import { installLab, labIsUp, removeLab, startLab } from "./lifecycle";
import { node1 } from "./machine/node";
import { logDirectory } from "./machine/paths";
import { step } from "./machine/progress";
import { Server } from "./drivers/server";

async function bringUp(): Promise<void> {
  if (!labIsUp()) await startLab();
  await step("pulumi up", () => up());
  const [existing] = await Server.all();
  const guest = await (existing ?? (await step("boot a guest", () => Server.boot(node1)))).guest();
  const pods = `--selector app.kubernetes.io/name=libvirt --field-selector spec.nodeName=${guest.node.name}`;
  console.log(`
The lab is up, and ${guest.name} runs on ${guest.node.name}. Its daemons log to ${logDirectory}.

  npm run lab -- shell    opens a shell on the lab's network, in which these work:
    kubectl get pods --output wide
    pulumi preview
    kubectl exec "$(kubectl get pods --output name ${pods})" -- virsh list
  npm run lab -- down     removes the lab`);
}

async function openShell(command: string[]): Promise<void> {
  const stack = await labStack();
  const env = { ...stack.env, PATH: `${await kubernetesBinaries()}:${String(stack.env.PATH)}` };
  const [program = "", ...args] = [...control.networkPrefix, ...(command.length > 0 ? command : ["bash"])];
  process.exitCode = spawnSync(program, args, { cwd: stack.directory, env, stdio: "inherit" }).status ?? 1;
}

const program = new Command("npm run lab --").enablePositionalOptions();
program.command("up", { isDefault: true }).description("start the lab, deploy to it and boot a guest").action(bringUp);
program.command("down").description("remove the lab, also after a crash; caches and logs stay").action(removeLab);
program.command("install").description("build the lab's roots and images, and start nothing").action(installLab);
program
  .command("shell [command...]")
  .description("run a shell, or one command, with kubectl and pulumi pointed at the lab")
  .passThroughOptions()
  .action(openShell);

runMain(() => program.parseAsync());
