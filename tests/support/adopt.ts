// A cluster with a chart in it, as JSON that a test may change, and adopt's result for it.
import assert from "node:assert/strict";
import type {
  V1ConfigMap,
  V1Container,
  V1DaemonSet,
  V1PodSpec,
  V1Volume,
  V1VolumeMount,
} from "@kubernetes/client-node";
import { readCloud } from "../../cli/adopt/cloud";
import { asStackFile } from "../../cli/adopt/draft";
import type { Note } from "../../cli/adopt/notes";
import { asText } from "../../cli/adopt/report";
import { adoption } from "../../cli/adopt/stack";
import { parseStack, render } from "../../components/compute-stack/offline";
import { settingsIn } from "../../components/compute-stack/stack-file";
import type { Collection } from "../../lib/kube/paths";
import type { Reader } from "../../lib/kube/reader";
import { evaluate, Field, parseSettings, policies, Resource } from "../../policies/checks";
import { atmosphereLibvirt, type Chart, chartObjects, keepalivedConf, secret } from "../lab/chart/objects";

type Objects = (V1DaemonSet & V1ConfigMap)[];

export const uuid = "457eb676-33da-42ec-9a8c-9293d545c337";
/** Every secret in these tests has the word HUSH in it. */
const transport = "rabbit://nova:HUSH@rabbitmq:5672/nova";
export const novaConf = `[DEFAULT]
transport_url = ${transport}
state_path = /var/lib/nova
cpu_allocation_ratio = 4.5
[libvirt]
images_type = rbd
images_rbd_pool = vms
rbd_user = cinder
rbd_secret_uuid = ${uuid.toUpperCase()}
swtpm_enabled = true
[neutron]
password = HUSH
metadata_proxy_shared_secret = HUSH
[keystone_authtoken]
memcache_secret_key = HUSH
[oslo_messaging_rabbit]
rabbit_ha_queues = true
[vnc]
novncproxy_base_url = https://console.example.com/vnc_lite.html
`;
export const vrrp = keepalivedConf("br-ex", "192.0.2.10", "HUSH5678-and-more");

export const node = (name: string, labels = {}) => ({
  kind: "Node",
  metadata: { name, labels: { "openstack-compute-node": "enabled", "kubernetes.io/hostname": name, ...labels } },
});

/** `nova` goes after the usual nova.conf. The other files replace the usual ones. */
export function cluster({ family = "atmosphere", nova = "", ...files }: Record<string, string> = {}): Objects {
  const images = {
    libvirt: "r.test/libvirt:1",
    nova: "r.test:5000/nova:2025.2-noble",
    exporter: "r.test/e:1",
    keepalived: "r.test/k:1",
  };
  const objects = [
    ...chartObjects({
      family: family as Chart["family"],
      images,
      cephUuid: uuid,
      nodes: [],
      files: { ...atmosphereLibvirt, keepalived: vrrp, nova: novaConf + nova, ...files },
    }),
    secret("nova-rabbitmq-user", family === "atmosphere" ? { TRANSPORT_URL: transport } : {}),
    ...["nova-keystone-user", "cinder-volume-rbd-keyring", "pvc-ceph-client-key", "nova-ssh"].map((name) =>
      secret(name, { key: "HUSH" }),
    ),
    node("kvm1"),
  ];
  return JSON.parse(JSON.stringify(objects));
}

export function named(objects: Objects, kind: string, name: string): Objects[number] {
  const found = objects.find((one) => one.kind === kind && one.metadata?.name === name);
  assert.ok(found, `there is no ${kind} ${name}`);
  return found;
}

export const podOf = (objects: Objects, name: string) =>
  named(objects, "DaemonSet", name).spec?.template.spec as V1PodSpec;
export const libvirtPod = (objects: Objects) => podOf(objects, "libvirt-libvirt-default");
export const novaPod = (objects: Objects) => podOf(objects, "nova-compute-default");

export function mainOf({ containers }: V1PodSpec): V1Container {
  return containers.find(({ name }) => /^(libvirt|nova-compute|keepalived)$/.test(name)) as V1Container;
}

export function addEnv(container: V1Container, env: Record<string, string>): void {
  container.env?.push(...Object.entries(env).map(([name, value]) => ({ name, value })));
}

/** Gives the daemon's own container another volume. */
export function addMount(
  pod: V1PodSpec,
  mountPath: string,
  source: Omit<V1Volume, "name">,
  more: Partial<V1VolumeMount> = {},
): void {
  const name = `added-${pod.volumes?.length ?? 0}`;
  pod.volumes?.push({ name, ...source });
  mainOf(pod).volumeMounts?.push({ name, mountPath, ...more });
}

/** Gives one of the chart's scripts this text, and mounts it if it is new. */
export function setScript(objects: Objects, name: string, text: string): void {
  const data = named(objects, "ConfigMap", "nova-bin").data ?? {};
  const mount = { name: "bin", mountPath: `/tmp/${name}`, subPath: name };
  if (!(name in data)) novaPod(objects).initContainers?.[1]?.volumeMounts?.push(mount);
  data[name] = text;
}

/** Whatever the cluster holds, the files must be a valid stack that the pack allows, and nothing may show a secret. */
export async function adopt(objects: Objects, minor = "34") {
  const read: string[] = [];
  const list = ({ kind, fieldSelector }: Collection) =>
    objects.filter(
      (one) => one.kind === kind && [undefined, `metadata.name=${one.metadata?.name ?? ""}`].includes(fieldSelector),
    );
  const reader = {
    version: () => Promise.resolve({ major: "1", minor }),
    metadata: (collection: Collection) => Promise.resolve(list(collection).map(({ metadata }) => ({ metadata }))),
    whole(collection: Collection) {
      if (collection.kind === "Secret") read.push(...list(collection).map(({ metadata }) => metadata?.name ?? ""));
      return Promise.resolve(list(collection));
    },
  };
  const adopted = adoption(await readCloud(reader as unknown as Reader, "openstack"), { context: "test" });
  assert.ok(adopted, "no compute plane was found");
  const { report, grants } = adopted;
  const [file, text] = [asStackFile(adopted.settings), asText({ files: [], ...report })];
  assert.doesNotMatch(file + text + JSON.stringify(report), /HUSH/);
  const settings = parseStack(settingsIn(file));
  const manifests = render(settings);
  const allowed = parseSettings(grants);
  const findings = manifests
    .filter(({ kind }) => kind === "DaemonSet")
    .map((manifest) => new Resource(new Field(JSON.parse(JSON.stringify(manifest)))))
    .flatMap((resource) => policies.flatMap((policy) => evaluate(policy, resource, allowed)));
  assert.deepEqual(
    findings.filter(({ level }) => level === "mandatory").map(({ message }) => message),
    [],
  );

  const bySubject = (notes: Note[]) => Object.fromEntries(notes.map(({ subject, reason }) => [subject, reason]));
  const [problems, differences] = [bySubject(report.problems), bySubject(report.differences)];
  return {
    ...report,
    report,
    settings,
    manifests,
    grants,
    read,
    file,
    text,
    problems,
    differences,
    subjects: Object.keys(problems),
  };
}
