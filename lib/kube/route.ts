import { proxyAsGo, proxyAt } from "../http/proxy";
import { type Route, routeOf } from "../http/route";
import { certificatesIn, machineCertificates } from "../http/trust";
import type { Credentials } from "./credentials";
import { type ClusterEntry, codeOf, contentOf } from "./kubeconfig";

/** The way that kubectl takes to a cluster's API server, for a user who may have a certificate. */
export async function routesTo(cluster: ClusterEntry): Promise<(user: Credentials) => Route> {
  const [server, ownProxy] = [new URL(cluster.server), cluster["proxy-url"]];
  const proxy = ownProxy ? proxyAt(ownProxy, "the kubeconfig's proxy-url") : proxyAsGo(server, process.env);
  const ownCa = await contentOf(cluster, "certificate-authority");
  const ca = ownCa ? certificatesIn(String(ownCa)).join("\n") : await machineCertificates(process.env);
  if (!ca) throw new Error("the kubeconfig's certificate-authority holds no certificate in PEM");
  const settings = {
    ca,
    isInsecure: cluster["insecure-skip-tls-verify"],
    serverName: cluster["tls-server-name"],
    trustAdvice: `put the cluster's CA in the kubeconfig's certificate-authority${ownCa ? "" : ", or in SSL_CERT_FILE"}`,
    proxyFor: () => proxy,
  };
  return ({ cert, key }) => {
    try {
      return routeOf({ ...settings, cert, key });
    } catch (error) {
      throw new Error(`the kubeconfig's client-certificate and client-key are no pair in PEM (${codeOf(error)})`, {
        cause: error,
      });
    }
  };
}
