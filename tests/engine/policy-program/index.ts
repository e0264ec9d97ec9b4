import { join } from "node:path";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { RandomUuid } from "@pulumi/random";

type PodSpec = k8s.types.input.core.v1.PodSpec;

const config = new pulumi.Config();
const namespace = "shapes";
const unknown = new RandomUuid("unknown").result; // In a first preview.

const idle = { name: "idle", image: "example.com/app", env: [{ name: "ID", value: unknown }] };
const forbidden = { name: "forbidden", image: "example.com/app", securityContext: { privileged: true } };
const nodeSelector = { "openstack-compute-node": "enabled" };
const labels = { app: "shape" };
const selector = { matchLabels: labels };

const named = (name: string) => ({ metadata: { name, namespace } });
const podSpec = (spec: Partial<PodSpec> = {}): PodSpec => ({ nodeSelector, containers: [idle, forbidden], ...spec });
const template = (spec?: Partial<PodSpec>) => ({
  metadata: { labels, annotations: { hash: unknown } },
  spec: podSpec(spec),
});
const pod = (name: string, spec: Partial<PodSpec>) =>
  new k8s.core.v1.Pod(name, { ...named(name), spec: podSpec(spec) });
const daemonSet = (name: string, spec?: Partial<PodSpec>) =>
  new k8s.apps.v1.DaemonSet(name, { ...named(name), spec: { selector, template: template(spec) } });

function everyKind() {
  const spec = { selector, template: template() };
  const job = { template: template({ restartPolicy: "Never" }) };
  pod("pod", {});
  pod("init", { containers: [idle], initContainers: [forbidden] });
  pod("ephemeral", { containers: [idle], ephemeralContainers: [forbidden] });
  daemonSet("daemon-set");
  new k8s.core.v1.PodTemplate("pod-template", { ...named("pod-template"), template: template() });
  new k8s.core.v1.ReplicationController("controller", { ...named("controller"), spec: { template: template() } });
  new k8s.apps.v1.ReplicaSet("replica-set", { ...named("replica-set"), spec });
  new k8s.apps.v1.Deployment("deployment", { ...named("deployment"), spec });
  new k8s.apps.v1.StatefulSet("stateful-set", { ...named("stateful-set"), spec: { ...spec, serviceName: "none" } });
  new k8s.batch.v1.Job("job", { ...named("job"), spec: job });
  new k8s.batch.v1.CronJob("cron-job", {
    ...named("cron-job"),
    spec: { schedule: "@daily", jobTemplate: { spec: job } },
  });
}

function everySpelling() {
  const untyped = { apiVersion: "apps/v1", kind: "DaemonSet", spec: { selector, template: template() } };
  const patch = { template: { spec: { containers: [idle, forbidden] } } };
  new k8s.apps.v1.DaemonSetPatch("patch", { ...named("patch"), spec: patch });
  new k8s.apiextensions.CustomResource("custom", { ...named("custom"), ...untyped });
  new k8s.apiextensions.CustomResourcePatch("custom-patch", { ...named("custom-patch"), ...untyped, spec: patch });
}

function everyParent() {
  const withUnknown = (object: { spec?: { containers: object[] } }) => object.spec?.containers.unshift(idle);
  const transforms = [
    ({ props, opts }: pulumi.ResourceTransformArgs) => {
      withUnknown(props);
      return { props, opts };
    },
  ];
  const yaml = (name: string) =>
    JSON.stringify({ apiVersion: "v1", kind: "Pod", ...named(name), spec: { nodeSelector, containers: [forbidden] } });
  const chart = join(__dirname, "chart");

  new k8s.yaml.v2.ConfigGroup("group", { yaml: yaml("group") }, { transforms });
  new k8s.yaml.ConfigGroup("old-group", { yaml: yaml("old-group"), transformations: [withUnknown] });
  new k8s.kustomize.v2.Directory("kustomize", { directory: join(__dirname, "kustomize") }, { transforms });
  new k8s.helm.v4.Chart("chart", { chart, namespace }, { transforms });
  new k8s.helm.v3.Chart("old-chart", { path: chart, namespace, transformations: [withUnknown] });
  for (const name of ["release", "allowed-release"]) new k8s.helm.v3.Release(name, { name, chart, namespace });
}

function otherViolations() {
  const privileged = unknown.apply(() => true);
  pod("unknown-privilege", { containers: [{ ...idle, securityContext: { privileged } }] });
  new k8s.core.v1.Pod("unknown-spec", { ...named("unknown-spec"), spec: unknown.apply(() => podSpec()) });
  pod("leak", { containers: [{ ...idle, env: [{ name: "PASSWORD", value: "marker-password" }] }] });
  pod("granted", {});
}

const scenarios: Record<string, () => unknown> = {
  shapes: () => [everyKind(), everySpelling(), everyParent(), otherViolations()],
  privileged: () => daemonSet("privileged"),
  unconfined: () => daemonSet("unconfined", { nodeSelector: {}, containers: [idle] }),
};
scenarios[config.require("scenario")]?.();
