// Someone else's program, which makes what its ComputeStack needs.
import { readFileSync } from "node:fs";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack } from "../../../components";

const config = new pulumi.Config();
const [context, namespace] = [config.require("context"), config.require("namespace")];
const kubeconfig = config.require("kubeconfig");

const settings = {
  namespace,
  controlPlane: { consoleUrl: "https://console.example.com/" },
  ceph: { volumes: { user: "cinder", key: Promise.resolve("M4rk3rPw"), conf: { monitors: ["192.0.2.1"] } } },
};

const programs = {
  leak() {
    const volumes = { ...settings.ceph.volumes, uuid: pulumi.secret("457eb676-33da-42ec-9a8c-9293d545c337") };
    const cluster = { context, kubeconfig };
    return new ComputeStack("compute", { ...settings, ceph: { volumes }, cluster, createNamespace: true });
  },
  namespace() {
    const provider = new k8s.Provider("mine", { kubeconfig, context });
    const home = new k8s.core.v1.Namespace("home", { metadata: { name: namespace } }, { provider });
    return new ComputeStack("compute", settings, { dependsOn: [home], provider });
  },
  // As with a real cluster, its kubeconfig is text, and unknown until it is made.
  cluster() {
    const { id } = new pulumi.Stash("cluster", { input: context });
    const cluster = { context: id.apply(() => context), kubeconfig: id.apply(() => readFileSync(kubeconfig, "utf8")) };
    return new ComputeStack("compute", { ...settings, cluster, createNamespace: true });
  },
  // The same as a provider, which the ComputeStack inherits. The kubeconfig has its own current context.
  provider() {
    const { id } = new pulumi.Stash("cluster", { input: context });
    const text = id.apply(() => pulumi.secret(readFileSync(kubeconfig, "utf8")));
    const providers = [new k8s.Provider("mine", { kubeconfig: text })];
    const parent = new pulumi.ComponentResource("sites:index:Site", "site", {}, { providers });
    return new ComputeStack("compute", { ...settings, createNamespace: true }, { parent });
  },
  choice() {
    const provider = new k8s.Provider("mine", config.requireObject("provider"));
    const args = { ...settings, cluster: config.getObject("cluster"), createNamespace: true };
    return new ComputeStack("compute", args, { providers: [provider] });
  },
};

export const libvirtUid =
  programs[config.require("makes")]().parts.libvirt.daemonSets["compute-libvirt-default"].metadata.uid;
