import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import { writeSelfSigned } from "./authorities";
import { npm } from "./package";

const host = "git.example.test";

export interface GitServer {
  origin: string;
  /** Leads a client there. */
  env: NodeJS.ProcessEnv;
  close: () => void;
}

/**
 * Serves one repository for cloning, under any path. Pulumi takes a package from git only over HTTPS, and from a URL
 * without a port. So this listens on loopback as a proxy, and answers each tunnel itself.
 */
export async function serveGit(repository: string, keyFolder: string): Promise<GitServer> {
  const { cert, key } = writeSelfSigned(keyFolder, `DNS:${host}`);
  const server = https.createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (request, response) => {
    const isGreeting = request.method === "GET";
    response.setHeader("content-type", `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}`);
    if (isGreeting) response.write("001e# service=git-upload-pack\n0000");
    const git = spawn("git", [
      "upload-pack",
      "--stateless-rpc",
      ...(isGreeting ? ["--advertise-refs"] : []),
      repository,
    ]);
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  });
  const proxy = http.createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  const registry = new URL((await npm(repository, "config", "get", "registry")).trim()).hostname;
  const env = {
    SSL_CERT_FILE: cert,
    HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    // Pulumi's own builds download their providers.
    NO_PROXY: ["127.0.0.1", registry, "pulumi.com", "github.com", "githubusercontent.com"].join(),
  };
  return { origin: `https://${host}`, env, close: () => void proxy.close() };
}
