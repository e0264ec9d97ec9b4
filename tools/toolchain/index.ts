export { cacheDirectory } from "./cache";
export { condaEnvironment } from "./conda";
export { containerd2 } from "./containerd";
export { goPrograms } from "./go";
export { certManager, kubernetesBinaries, kubernetesVersion, oldKubernetesVersion } from "./kubernetes";
export { pulumiEnvironment, yamlEnvironment } from "./pulumi";
