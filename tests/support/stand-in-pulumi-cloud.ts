// As much of Pulumi Cloud's API as the real CLI needs to open a stack's ESC environment. It evaluates nothing.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** A value as ESC sends it. Text that starts with "secret:" is a secret. */
function escValue(value: unknown): object {
  if (Array.isArray(value)) return { value: value.map(escValue) };
  if (typeof value === "object" && value !== null) {
    return { value: Object.fromEntries(Object.entries(value).map(([key, child]) => [key, escValue(child)])) };
  }
  return { value, secret: String(value).startsWith("secret:") };
}

export class StandInPulumiCloud {
  /** The environment's `pulumiConfig`. Without it, the environment cannot be opened. */
  config?: object;

  private readonly server = createServer((request, response) => {
    const [status, body] = this.answer(request.url?.replace(/\?.*/, "") ?? "");
    request.resume();
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });

  /** Gives the variables that lead `pulumi` here. */
  async start(): Promise<Record<string, string>> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const { port } = this.server.address() as AddressInfo;
    return { PULUMI_BACKEND_URL: `http://127.0.0.1:${port}`, PULUMI_ACCESS_TOKEN: "stand-in" };
  }

  stop(): void {
    this.server.close();
  }

  private answer(path: string): [status: number, body: object] {
    const diagnostics = [{ summary: "environment cloud/prod was not found" }];
    const answers: Record<string, [number, object] | undefined> = {
      "/api/user": [200, { githubLogin: "acme", organizations: [] }],
      "/api/capabilities": [200, { capabilities: [] }],
      "/api/stacks/acme/openstack-compute/prod": [
        200,
        { orgName: "acme", projectName: "openstack-compute", stackName: "prod" },
      ],
      "/api/esc/environments/acme/yaml/open": this.config ? [200, { id: "1" }] : [400, { code: 400, diagnostics }],
      "/api/esc/environments/acme/yaml/open/1": [200, { properties: { pulumiConfig: escValue(this.config) } }],
    };
    return answers[path] ?? [404, { code: 404, message: `${path} is not served` }];
  }
}
