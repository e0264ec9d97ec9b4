// A BMC that speaks Redfish.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { ask } from "../../http/ask";
import { isRefusal, Unreachable } from "../../http/refusal";
import { routeOf } from "../../http/route";
import { type Transport, transportOver } from "../../http/transport";
import { machineCertificates } from "../../http/trust";
import type { Dialect, Endpoint, System } from "./driver";

const trustAdvice = "put the root of its CA into `ca.crt` of the BMCs' Secret";
const answerSeconds = 30;

const collection = z.object({ Members: z.array(z.object({ "@odata.id": z.string() })) });
const resetAction = z.object({
  target: z.string(),
  "ResetType@Redfish.AllowableValues": z.array(z.string()).nullish(),
});
const computerSystem = z.object({
  UUID: z.string().nullish(),
  Actions: z.object({ "#ComputerSystem.Reset": resetAction.nullish() }).nullish(),
});

export const redfish: Dialect = {
  agent: "fence_redfish",
  advice: "check the BMC, and that `ca.crt` of the BMCs' Secret has the root of its CA",
  systems,
  async withSettings(endpoint, { path = "" }, work) {
    const options = { password: endpoint.password, systems_uri: path };
    // The agent sends a password in Latin-1. If it reads it so too, the BMC gets the Secret's own bytes.
    const env = { PYTHONIOENCODING: "latin-1" };
    // It takes even ssl_insecure=0 for a yes.
    if (endpoint.insecure) return work({ options: { ...options, ssl_insecure: "1" }, env });
    const folder = await mkdtemp(join(tmpdir(), "computectl-"));
    try {
      const bundle = join(folder, "ca.crt");
      await writeFile(bundle, await authoritiesOf(endpoint));
      return await work({ options, env: { ...env, REQUESTS_CA_BUNDLE: bundle } });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  },
};

async function systems(endpoint: Endpoint, signal: AbortSignal): Promise<System[]> {
  const { host, port, username, password } = endpoint;
  const start = new URL(`https://${host}:${port}/redfish/v1/Systems`);
  const transport = await transportTo(endpoint);
  const authorization = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  const get = async <T>(url: URL, form: z.ZodType<T>): Promise<T> => {
    const { body } = await ask(transport, {
      url,
      method: "GET",
      headers: { authorization, "odata-version": "4.0" },
      errors: z.object({ error: z.object({}) }).transform(() => undefined),
      isSecret: true,
      isRepeatable: true,
      isFirstContact: true,
      seconds: answerSeconds,
      signal,
    });
    const { data } = form.safeParse(body);
    if (!data) throw new Error(`${url.href} does not answer in Redfish; check the address, and \`bmc.port\``);
    return data;
  };

  try {
    const found: System[] = [];
    for (const { "@odata.id": link } of (await get(start, collection)).Members) {
      const url = URL.canParse(link, start.href) ? new URL(link, start) : undefined;
      if (url?.origin !== start.origin) {
        throw new Error("it lists a system at another origin, where its password may not go; name that BMC itself");
      }
      const { UUID, Actions } = await get(url, computerSystem);
      found.push({ uuid: UUID ?? "", path: url.pathname, flaw: flawIn(Actions?.["#ComputerSystem.Reset"]) });
    }
    return found;
  } catch (error) {
    signal.throwIfAborted();
    const fault = `the BMC ${host} does not say whose it is: ${(error as Error).message}`;
    throw new Error(fault + adviceAfter(error), { cause: error });
  }
}

function flawIn(reset: z.infer<typeof resetAction> | null | undefined): string | undefined {
  const fix = "update its firmware, or use IPMI";
  if (!reset || reset["ResetType@Redfish.AllowableValues"]?.includes("ForceOff") === false) {
    return `it offers no ForceOff; ${fix}`;
  }
  // The agent appends this to the port, where anything but a path could name another host.
  return reset.target.startsWith("/") ? undefined : `its reset action is not at a path of its own; ${fix}`;
}

function adviceAfter(error: unknown): string {
  if (isRefusal(error, 401, 403)) return "; check `username` and `password` in the BMCs' Secret";
  if (!(error instanceof Unreachable) || error.message.endsWith(trustAdvice)) return "";
  return error.code.includes("CERT")
    ? "; give it a valid certificate for that name"
    : "; check its address, and the way to it";
}

let ownAuthorities: Promise<string> | undefined;

/** The same for the agent as for us. */
async function authoritiesOf({ ca }: Endpoint): Promise<string> {
  return ca ?? (ownAuthorities ??= machineCertificates(process.env));
}

/** A fleet's BMCs share their CAs, and a TLS context for each would take much memory. */
let last: { ca?: string; transport: Transport } | undefined;

async function transportTo(endpoint: Endpoint): Promise<Transport> {
  const ca = endpoint.insecure ? undefined : await authoritiesOf(endpoint);
  if (!last || last.ca !== ca) {
    const route = routeOf({ ca, isInsecure: endpoint.insecure, trustAdvice, proxyFor: () => undefined });
    last = { ca, transport: transportOver(route) };
  }
  return last.transport;
}
