// What the measured commands take for the API server. It counts their requests, and answers in place of the pods.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { Agent, request } from "node:https";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { KubernetesObject } from "@kubernetes/client-node";
import { type WebSocket, WebSocketServer } from "ws";
import { answerTo } from "./answers";
import { Copies, copyOf, type List } from "./copies";

interface Kubeconfig {
  clusters: [{ name: string; cluster: { server: string; "certificate-authority-data"?: string } }];
  users: [{ user: { token: string } }];
}

const ofNodes = /\/(nodes|pods|kube-node-lease\/leases)\b/;
const gone = { kind: "Status", apiVersion: "v1", status: "Failure", reason: "NotFound", code: 404 };

export class Front {
  requests = 0;
  /** Of the answers, as they were on the wire. */
  bytes = 0;
  /** The same requests, by their verbs and resources. */
  readonly kinds = new Map<string, number>();
  readonly copies = new Copies();
  /** What each request and each command in a pod waits, as for a distant cluster. */
  delayMilliseconds = 0;
  /** What a command prints in a pod. */
  answer: (command: string[], pod: string, container: string) => string = answerTo;
  /** What each list held at its first page. */
  private readonly lists = new Map<string, List>();
  private readonly server = createServer((incoming, outgoing) => {
    const url = new URL(incoming.url ?? "", "http://front");
    this.count(incoming.method, url);
    // A copy of a node has heartbeats, but does not restart with its original.
    const isOfLeases = url.pathname.endsWith("/leases");
    const isCopied = incoming.method === "GET" && this.copies.times > 1 && ofNodes.test(url.pathname);
    const ofCopies =
      isCopied && !url.searchParams.has("watch") ? this.ofCopies(url, incoming.headers.accept) : undefined;
    if (ofCopies)
      void ofCopies.then((answer) => outgoing.writeHead(answer === gone ? 404 : 200).end(JSON.stringify(answer)));
    else
      setTimeout(
        () => this.forward(incoming, outgoing, isCopied && isOfLeases && url.searchParams.has("watch")),
        this.delayMilliseconds,
      );
  });
  private readonly agent: Agent;

  private constructor(private readonly admin: Kubeconfig) {
    this.agent = new Agent({
      ca: atob(admin.clusters[0].cluster["certificate-authority-data"] ?? ""),
      keepAlive: true,
    });
    new WebSocketServer({ server: this.server }).on("connection", (socket, { url }) => {
      void this.exec(socket, new URL(String(url), "http://front"));
    });
  }

  /** Writes a kubeconfig that leads through it. */
  static async start(adminKubeconfig: string, ownKubeconfig: string): Promise<Front> {
    const admin = JSON.parse(await readFile(adminKubeconfig, "utf8")) as Kubeconfig;
    const front = new Front(admin);
    await once(front.server.listen(0, "127.0.0.1"), "listening");
    const server = `http://127.0.0.1:${(front.server.address() as AddressInfo).port}`;
    const clusters = [{ name: admin.clusters[0].name, cluster: { server, "insecure-skip-tls-verify": true } }];
    await writeFile(ownKubeconfig, JSON.stringify({ ...admin, clusters }));
    return front;
  }

  stop(): void {
    this.server.close().closeAllConnections();
    this.agent.destroy();
  }

  /** A request of the benchmark's own, which is not counted. An object that is gone gives an empty answer. */
  async ask(method: string, path: string, body?: object, accept = "application/json"): Promise<string> {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const sent = body ? JSON.stringify(body) : "";
    const headers = { accept, "content-type": type, "content-length": String(Buffer.byteLength(sent)) };
    const [answer] = (await once(this.send({ method, url: path, headers }).end(sent), "response")) as [IncomingMessage];
    const [said, status = 0] = [await text(answer), answer.statusCode];
    if (status >= 300 && status !== 404) throw new Error(`${method} ${path}: ${said}`);
    return status === 404 ? "" : said;
  }

  /** By the API server, for anybody's lists, from etcd or its cache. A list by field reads all, however few it gives. */
  async objectsRead(): Promise<number> {
    const counters = /^apiserver_(?:storage|cache)_list_fetched_objects_total\{.*\} (\S+)$/gm;
    return [...(await this.ask("GET", "/metrics")).matchAll(counters)].reduce((sum, [, one]) => sum + Number(one), 0);
  }

  private count(method = "", { pathname, searchParams }: URL): void {
    const [resource, name] = pathname.replace(/^\/(api|apis\/[^/]+)\/\w+\/(namespaces\/[^/]+\/)?/, "").split("/");
    const verb = method !== "GET" || name ? method : searchParams.has("watch") ? "WATCH" : "LIST";
    const kind = `${verb} ${resource ?? ""}`;
    this.requests++;
    this.kinds.set(kind, (this.kinds.get(kind) ?? 0) + 1);
  }

  /** It has no answer to a request for one real node. */
  private ofCopies(url: URL, accept?: string): Promise<object> | undefined {
    const path = url.pathname + decodeURIComponent(url.search);
    const [name, real, nth] = /\b(node\d+)(?:-(\d+))?\b/.exec(path) ?? [];
    if (!name || !real) return this.multiply(url, accept);
    if (!nth) return undefined;
    return this.ask("GET", (url.pathname + url.search).replace(name, real), undefined, accept).then((said) => {
      if (!said) return gone;
      const found = JSON.parse(said) as KubernetesObject & Partial<List>;
      const copy = (item: KubernetesObject): KubernetesObject => copyOf(item, Number(nth));
      return found.items ? { ...found, items: found.items.map(copy) } : copy(found);
    });
  }

  private async exec(socket: WebSocket, url: URL): Promise<void> {
    const { pathname, searchParams } = url;
    this.count("EXEC", url);
    await sleep(this.delayMilliseconds);
    const [pod = "", container] = [pathname.split("/").at(-2), searchParams.get("container") ?? ""];
    const output = this.answer(searchParams.getAll("command"), pod, container);
    socket.send(Buffer.from(`\x01${output}`));
    socket.send(Buffer.from('\x03{"status":"Success"}'));
    socket.close();
  }

  private async multiply({ pathname, searchParams }: URL, accept?: string): Promise<List> {
    const selectors = new URLSearchParams([...searchParams].filter(([name]) => name.endsWith("Selector")));
    const path = `${pathname}?${selectors.toString()}`;
    const key = [path, accept].join();
    const earlier = searchParams.has("continue") ? this.lists.get(key) : undefined;
    const list = earlier ?? (JSON.parse(await this.ask("GET", path, undefined, accept)) as List);
    this.lists.set(key, list);
    return this.copies.page(list, searchParams);
  }

  private forward(incoming: IncomingMessage, outgoing: ServerResponse, copiesEvents: boolean): void {
    const forwarded = this.send(incoming).on("error", () => outgoing.destroy());
    forwarded.on("response", (answer) => {
      answer.on("data", (chunk: Buffer) => (this.bytes += chunk.length));
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      if (!copiesEvents || answer.statusCode !== 200) return void answer.pipe(outgoing);
      outgoing.flushHeaders();
      createInterface(answer)
        .on("line", (line) => outgoing.write(this.copies.events(line)))
        .on("error", () => outgoing.destroy())
        .on("close", () => outgoing.end());
    });
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
    incoming.pipe(forwarded);
  }

  private send({
    method,
    url = "",
    headers,
  }: Pick<IncomingMessage, "method" | "url" | "headers">): ReturnType<typeof request> {
    const authorization = `Bearer ${this.admin.users[0].user.token}`;
    return request(this.admin.clusters[0].cluster.server + url, {
      agent: this.agent,
      method,
      headers: { ...headers, authorization },
    });
  }
}
