import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { Metrics } from "../../lib/hypervisors/watch/metrics";
import { UnreadableInput } from "../../lib/input";

/** /healthz passes while watch is cut off, since a restart would not mend that. */
export async function serve(metrics: Metrics, port: number): Promise<Server> {
  const server = createServer(({ url }, response) => {
    if (url !== "/metrics") return void response.writeHead(url === "/healthz" ? 200 : 404).end();
    void metrics.text().then((text) => response.writeHead(200, { "content-type": metrics.contentType }).end(text));
  });
  await once(server.listen(port), "listening").catch((error: unknown) => {
    throw new UnreadableInput(`--metrics-port: cannot listen there (${(error as Error).message}); give another`);
  });
  return server;
}
