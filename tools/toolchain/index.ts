export { cacheDirectory } from "./cache";
export { condaEnvironment } from "./conda";
export { goPrograms } from "./go";
export { certManager, kubernetesBinaries, kubernetesVersion } from "./kubernetes";
export { pulumiEnvironment } from "./pulumi";
