import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import * as net from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TLSSocket } from "node:tls";
import { stringify } from "yaml";
import { writeSelfSigned } from "./authorities";
import { type WebSocket, WebSocketServer } from "ws";

export interface Call {
  path: string;
  method: string;
  headers: NodeJS.Dict<string[]>;
  hasCertificate: boolean;
  at: number;
  socket: net.Socket;
}

type Answer = (response: http.ServerResponse, call: Call) => void;

export const status =
  (code: number, headers = {}, message?: string): Answer =>
  (response) =>
    response.writeHead(code, headers).end(JSON.stringify({ kind: "Status", code, message }));

export const json =
  (body: object): Answer =>
  (response) =>
    response.end(JSON.stringify(body));

const proxyVariables = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

/**
 * A TLS server on loopback that answers as a test says, with an HTTP and a SOCKS proxy that lead only to it.
 * Each test has an empty home of its own, and no kubeconfig or proxy from the environment.
 */
export class StandInApi {
  home = "";
  /** Signs itself, and serves as the CA and as a client's certificate too. It does not name localhost. */
  cert = "";
  key = "";
  port = 0;
  httpProxy = "";
  socksProxy = "";
  calls: Call[] = [];
  /** The proxies that were used. */
  hops: string[] = [];
  /** For the next calls, in order. Then `otherwise` answers. */
  answers: Answer[] = [];
  otherwise: Answer = json({});
  /** Likewise for commands in pods, once `answers` is used up. */
  commands: ((socket: WebSocket) => void)[] = [];
  private readonly servers: net.Server[] = [];
  private readonly sockets = new Set<net.Socket>();

  /** Call it inside `describe`: it adds the hooks that start and stop the servers. */
  constructor() {
    let saved: NodeJS.ProcessEnv;
    before(() => this.start());
    beforeEach(() => {
      this.home = mkdtempSync(join(tmpdir(), "stand-in-api-"));
      [this.calls, this.hops, this.answers, this.commands] = [[], [], [], []];
      this.otherwise = json({ minor: "34", items: [] });
      saved = { ...process.env };
      for (const name of ["KUBECONFIG", ...proxyVariables]) Reflect.deleteProperty(process.env, name);
      process.env.HOME = this.home;
    });
    afterEach(() => {
      for (const name of Object.keys(process.env)) if (!(name in saved)) Reflect.deleteProperty(process.env, name);
      Object.assign(process.env, saved);
      for (const socket of this.sockets) socket.destroy();
      rmSync(this.home, { recursive: true });
    });
    after(() => this.servers.forEach((server) => server.close()));
  }

  /** A kubeconfig whose context `prod` leads here. */
  config(user: object = { token: "first" }, cluster: object = {}) {
    const own = { server: `https://127.0.0.1:${this.port}`, "certificate-authority-data": btoa(this.cert) };
    return {
      contexts: [{ name: "prod", context: { cluster: "here", user: "me" } }],
      clusters: [{ name: "here", cluster: { ...own, ...cluster } }],
      users: [{ name: "me", user }],
    };
  }

  /** Writes a file in the home, an object as YAML, and gives its path. */
  save(content: string | Buffer | object, name = ".kube/config"): string {
    const path = join(this.home, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(path, isRaw ? content : stringify(content), { mode: 0o700 });
    return path;
  }

  /** A user whose credentials come from a shell script beside the kubeconfig, in which `issue STATUS` prints them. */
  plugin(script: string, settings: object = {}): object {
    const apiVersion = "client.authentication.k8s.io/v1";
    const issue = `printf '{"apiVersion":"${apiVersion}","kind":"ExecCredential","status":%s}' "$1"`;
    this.save(`#!/bin/sh\nissue() { ${issue}; }\n${script}\n`, ".kube/bin/login");
    return { exec: { apiVersion, command: "./bin/login", interactiveMode: "Never", ...settings } };
  }

  private async start(): Promise<void> {
    const folder = mkdtempSync(join(tmpdir(), "stand-in-api-"));
    const files = writeSelfSigned(folder, "IP:127.0.0.1,IP:0.0.0.0,DNS:api.test");
    this.cert = readFileSync(files.cert, "utf8");
    this.key = readFileSync(files.key, "utf8");
    rmSync(folder, { recursive: true });

    const { cert, key } = this;
    const api = https.createServer({ cert, key, ca: cert, requestCert: true, rejectUnauthorized: false });
    api.on("request", (incoming, response) => (this.answers.shift() ?? this.otherwise)(response, this.note(incoming)));
    const commands = new WebSocketServer({ noServer: true });
    api.on("upgrade", (incoming, socket: net.Socket, head) => {
      const [call, answer] = [this.note(incoming), this.answers.shift()];
      if (!answer) return commands.handleUpgrade(incoming, socket, head, (opened) => this.commands.shift()?.(opened));
      const response = new http.ServerResponse(incoming);
      response.assignSocket(socket.resume().on("end", () => socket.destroy()));
      answer(response, call);
    });
    this.port = await this.listen(api);

    const connect = http.createServer().on("connect", (_, socket: net.Socket) => {
      this.tunnel("http", socket, "HTTP/1.1 200 OK\r\n\r\n");
    });
    this.httpProxy = `http://127.0.0.1:${await this.listen(connect)}`;
    const socks = net.createServer((socket) =>
      socket.once("data", () => {
        socket.write(Buffer.from([5, 0]));
        socket.once("data", () => this.tunnel("socks", socket, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])));
      }),
    );
    this.socksProxy = `socks5://127.0.0.1:${await this.listen(socks)}`;
  }

  private note({ url = "", method = "", headersDistinct: headers, socket }: http.IncomingMessage): Call {
    const hasCertificate = (socket as TLSSocket).authorized;
    const call = { path: url, method, headers, hasCertificate, at: Date.now(), socket };
    this.calls.push(call);
    return call;
  }

  private tunnel(kind: string, socket: net.Socket, greeting: string | Buffer): void {
    this.hops.push(kind);
    socket.write(greeting);
    const onward = net.connect(this.port, "127.0.0.1").on("error", () => socket.destroy());
    socket.pipe(onward).pipe(socket);
  }

  async listen(server: net.Server): Promise<number> {
    this.servers.push(server);
    server.on("connection", (socket) => this.sockets.add(socket.on("error", () => undefined)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    return (server.address() as net.AddressInfo).port;
  }
}
