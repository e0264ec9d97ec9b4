// A kubeconfig's `exec`: https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { isatty } from "node:tty";
import { z } from "zod";
import { type ClusterEntry, codeOf, contentOf, type PluginEntry } from "./kubeconfig";

/** Long enough for a person to sign in with a browser. */
const deadlineSeconds = 300;

const field = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

const status = z
  .object({ token: field, clientCertificateData: field, clientKeyData: field, expirationTimestamp: field })
  .refine(({ token, clientCertificateData }) => Boolean(token) || Boolean(clientCertificateData));

export async function runPlugin(
  plugin: PluginEntry,
  directory: string,
  cluster: ClusterEntry,
  seconds = deadlineSeconds,
): Promise<z.output<typeof status>> {
  const { apiVersion, command, args = [], env = [], interactiveMode, provideClusterInfo } = plugin;
  const failure = (fault: string): Error => new Error(`the kubeconfig's exec plugin ${fault}`);
  const interactive = interactiveMode !== "Never" && isatty(0);
  if (interactiveMode === "Always" && !interactive) throw failure("needs a terminal, and there is none");

  const spec = { interactive, cluster: provideClusterInfo ? await clusterInfo(cluster) : undefined };
  const signal = AbortSignal.timeout(seconds * 1000);
  const child = spawn(command === basename(command) ? command : resolve(directory, command), args, {
    env: {
      ...process.env,
      ...Object.fromEntries(env.map(({ name, value = "" }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
    },
    // It prompts on standard error.
    stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    signal,
    killSignal: "SIGKILL",
  });
  const [output] = await Promise.all([text(child.stdout), once(child, "close", { signal })]).catch((error: unknown) => {
    child.stdout.destroy();
    throw failure(signal.aborted ? `did not finish in ${seconds} s` : `cannot be started (${codeOf(error)})`);
  });
  if (child.exitCode !== 0) throw failure(`ended with ${child.signalCode ?? `exit code ${String(child.exitCode)}`}`);
  try {
    return z.object({ status }).parse(JSON.parse(output)).status;
  } catch {
    // The parser's own message would quote the output.
    throw failure("printed no ExecCredential with a token or a certificate");
  }
}

async function clusterInfo(cluster: ClusterEntry): Promise<object> {
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": (await contentOf(cluster, "certificate-authority"))?.toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}
