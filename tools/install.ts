// Fills the cache ahead of the engine tier, which would otherwise do so on its first run.
import { runMain } from "./run-main";
import { certManager, kubernetesBinaries, oldKubernetesVersion, yamlEnvironment } from "./toolchain";

// The Go builds take turns, since one alone keeps every core busy, and so do the two that share micromamba's cache.
runMain(() =>
  Promise.all([
    kubernetesBinaries().then(() => kubernetesBinaries(oldKubernetesVersion)),
    yamlEnvironment().then(certManager),
  ]),
);
