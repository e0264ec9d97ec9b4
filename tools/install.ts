// Fills the cache ahead of the engine tier, which would otherwise do so on its first run.
import { runMain } from "./run-main";
import { certManager, kubernetesBinaries, pulumiEnvironment } from "./toolchain";

// The Go builds take turns, since one alone keeps every core busy.
runMain(() => Promise.all([kubernetesBinaries(), pulumiEnvironment().then(certManager)]));
