import { isOutput, unknown } from "../../lib/settings/late";
import { inOrder, type Manifest } from "../../lib/workload/manifest";
import { cephManifests, clientsOf } from "../ceph-secrets/manifests";
import { issuersManifests } from "../issuers/manifests";
import { signersOf } from "../issuers/schema";
import { keepalivedManifests } from "../keepalived/manifests";
import { libvirtManifests } from "../libvirt/manifests";
import { monitoringManifests } from "../monitoring/manifests";
import type { ControlPlane } from "../nova-compute/control-plane";
import { novaComputeManifests } from "../nova-compute/manifests";
import type { Settings } from "./schema";
import { forKeepalived, forLibvirt, forMonitoring, forNovaCompute, namespaceManifest } from "./wiring";

/** The objects that `pulumi up` would apply, in its order, with placeholders for secrets and for what is not known yet. */
export function render(settings: Settings): Manifest[] {
  const { controlPlane, keepalived } = settings;
  const manifests = inOrder([
    ...(settings.createNamespace ? [namespaceManifest(settings.namespace)] : []),
    ...(controlPlane ? hypervisors(settings, controlPlane) : []),
    ...monitoringManifests(forMonitoring(settings)),
    ...(keepalived ? keepalivedManifests(forKeepalived(settings, keepalived)) : []),
  ]);
  return manifests.map(printable);
}

function hypervisors(settings: Settings, controlPlane: ControlPlane): Manifest[] {
  const clients = clientsOf(settings, () => unknown);
  return [
    ...issuersManifests(settings),
    ...cephManifests(settings),
    ...libvirtManifests(forLibvirt(settings, signersOf(settings.issuers), clients)),
    ...novaComputeManifests(forNovaCompute(settings, controlPlane, clients)),
  ];
}

function printable({ stringData, ...manifest }: Manifest): Manifest {
  const masked = stringData && Object.fromEntries(Object.keys(stringData).map((key) => [key, "<placeholder: secret>"]));
  const replace = (_key: string, value: unknown): unknown =>
    isOutput(value) ? "<placeholder: known after pulumi up>" : value;
  return JSON.parse(JSON.stringify({ ...manifest, after: undefined, stringData: masked }, replace)) as Manifest;
}
