import { toggle } from "../../../lib/settings/fields";
import { hostDirectory } from "../../../lib/workload/mounts";
import { feature } from "./feature";

export const vtpm = feature({
  schema: toggle.default(false).describe("Lets guests have an emulated TPM. The cloud needs Barbican."),
  owns: { options: /^libvirt\.swtpm_(enabled|user|group)$/, setting: "nova.vtpm" },
  adds: (on) => ({
    options: on ? { libvirt: { swtpm_enabled: true } } : undefined,
    // A resize takes the guest's TPM state along.
    mounts: on ? [hostDirectory("/var/lib/libvirt/swtpm")] : [],
    forScripts: { vtpm: on },
  }),
});
