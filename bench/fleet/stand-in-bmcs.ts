// Every stand-in node's Redfish BMC, at one address. It tells them apart by their users, and only reports their power.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { companyPki } from "../../tests/support/authorities";
import { systemUuidOf } from "./objects";

export const bmcAddress = "127.0.0.1";
const system = "/redfish/v1/Systems/1";

export class StandInBmcs {
  requests = 0;
  /** The nodes whose BMCs were asked. */
  readonly asked = new Set<string>();
  /** The nodes that have no power. */
  readonly off = new Set<string>();
  private readonly pki = companyPki();
  private readonly server = createServer(this.pki.server, (incoming, outgoing) => {
    this.requests++;
    outgoing.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(this.answer(incoming)));
  });

  /** Gives the setting `bmc`. */
  async start(): Promise<{ protocol: "redfish"; port: number; secret: string }> {
    await once(this.server.listen(0, bmcAddress), "listening");
    return { protocol: "redfish", port: (this.server.address() as AddressInfo).port, secret: "bmcs" };
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** What the Secret holds. */
  credentialsOf(nodes: string[]): Record<string, string> {
    const users = Object.fromEntries(nodes.map((node) => [`${node}.username`, node]));
    return { ...users, password: "any", "ca.crt": this.pki.root };
  }

  private answer({ url, headers }: IncomingMessage): object {
    const [node = ""] = atob(headers.authorization?.replace("Basic ", "") ?? "").split(":");
    this.asked.add(node);
    if (url !== system) return { Members: [{ "@odata.id": system }] };
    const Actions = { "#ComputerSystem.Reset": { target: `${system}/Actions/ComputerSystem.Reset` } };
    return { UUID: systemUuidOf(node), PowerState: this.off.has(node) ? "Off" : "On", Actions };
  }
}
