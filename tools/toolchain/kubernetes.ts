import { copyFile, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { CacheEntry } from "./cache";
import { condaEnvironment } from "./conda";
import { GoModule } from "./go";

export const kubernetesVersion = process.env.OPENSTACK_COMPUTE_KUBERNETES_VERSION ?? "1.34.3";
/** The oldest release on conda-forge. Like Atmosphere's 1.28, it has no ValidatingAdmissionPolicy. */
export const oldKubernetesVersion = "1.29.4";

/** The folder with etcd, kube-apiserver, kube-controller-manager, kube-scheduler, kubelet, kube-proxy and kubectl. */
export async function kubernetesBinaries(version = kubernetesVersion): Promise<string> {
  const parts = ["server", "node", "client"].map((part) => `kubernetes-${part}=${version}`);
  return condaEnvironment("kubernetes", ["etcd", ...parts]);
}

/** cert-manager's controllers, which act on `$KUBECONFIG`, and the folder of its CustomResourceDefinitions. */
export async function certManager(): Promise<{ binary: string; crds: string }> {
  const module = new GoModule("cert-manager");
  const programs = await module.build();
  const crds = await new CacheEntry("cert-manager-crds", programs).ensure(async (directory) => {
    const source = await module.go("list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager");
    await mkdir(directory);
    const definitions = join(source.trim(), "deploy/crds");
    for (const file of await readdir(definitions)) {
      if (file.endsWith(".yaml")) await copyFile(join(definitions, file), join(directory, file));
    }
  });
  return { binary: join(programs, "cert-manager"), crds };
}
