import { join } from "node:path";
import { kubernetesBinaries } from "../../tools/toolchain";
import { run } from "../../tools/toolchain/run";
import { itTakesEveryKubeconfig } from "../support/kubeconfigs";

describe("kubectl, which our client must agree with,", () => {
  let kubectl: string;
  before(async () => (kubectl = join(await kubernetesBinaries(), "kubectl")));

  itTakesEveryKubeconfig(() => run(kubectl, ["--context=prod", "get", "--raw=/version"]));
});
