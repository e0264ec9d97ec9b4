// An OpenStack control plane, presented to the cluster as Atmosphere presents its own.
import { appendFile, readFile } from "node:fs/promises";
import { waitFor } from "../../support/wait";
import { Daemon } from "../machine/daemon";
import { services } from "../machine/host";
import { bootSectorDisk } from "../build/boot-sector";
import { linuxGuestDisk } from "../build/linux-guest";
import { createCephVolumeTypes } from "./cinder";
import { backend, createGuestNetwork } from "./neutron";
import { apply, setSecret } from "./kubectl";
import { plugIn } from "../machine/network";
import {
  admin,
  authority,
  barbican,
  cinder,
  glance,
  keystone,
  neutron,
  nova,
  placement,
  ports,
  type ServiceName,
} from "./openstack-api";
import { openstackEnvironment } from "../build/openstack";
import { debianRoot } from "../build/roots";
import { words } from "../machine/shell";
import { lab } from "../variant";

export const guestImages = {
  ticker: { id: "6c616200-0000-4000-8000-000000000001", disk: bootSectorDisk },
  linux: { id: "6c616200-0000-4000-8000-000000000002", disk: async () => readFile(await linuxGuestDisk()) },
};

/** It holds each character that oslo.config or a shell could take for syntax. */
export const novaPassword = `la$b #"pass'\\$word`;

/** Keystone also answers over TLS, with a certificate that no public CA has signed. */
export const privateKeystone = {
  url: keystone.url.replace(/^http(.*):5000/, "https$1:5001"),
  ca: "/etc/keystone/tls.crt",
};

export const flavors = {
  tiny: { ram: 64, specs: {} },
  other: { ram: 64, specs: {} },
  pinned: { ram: 64, specs: { "hw:cpu_policy": "dedicated" } },
  tpm: { ram: 64, specs: { "hw:tpm_version": "2.0", "hw:tpm_model": "tpm-crb" } },
  linux: { ram: 160, specs: {} },
  otherLinux: { ram: 160, specs: {} },
};

// Debian's wrapper goes through su. The real script execs the broker when it believes that systemd started it.
export const rabbitmq = new Daemon(
  services,
  "rabbitmq",
  words(`--chdir /var/lib/rabbitmq HOME=/var/lib/rabbitmq RUNNING_UNDER_SYSTEMD=true
    setpriv --reuid rabbitmq --regid rabbitmq --init-groups /usr/lib/rabbitmq/bin/rabbitmq-server`),
  ["bash", "-c", `: </dev/tcp/localhost/${ports["rabbitmq-nova"]}`],
);

export const rabbitmqctl =
  "env --chdir /var/lib/rabbitmq HOME=/var/lib/rabbitmq " +
  "setpriv --reuid rabbitmq --regid rabbitmq --init-groups /usr/lib/rabbitmq/bin/rabbitmqctl";

function wsgi(name: ServiceName, application: string, options: string): Daemon {
  const server = `uwsgi-core --ini /etc/uwsgi.ini --module ${application} --http-socket :${ports[name]} ${options}`;
  return new Daemon(services, name, words(server));
}

const apis = {
  "keystone-api": wsgi(
    "keystone-api",
    "keystone.wsgi.api",
    `--threads 4 --https-socket :5001,${privateKeystone.ca},/etc/keystone/tls.key`,
  ),
  "placement-api": wsgi("placement-api", "placement.wsgi.api", "--threads 4"),
  // Before 2025.2 it has only a function that makes the application.
  "barbican-api": wsgi("barbican-api", "barbican.api.app:get_api_wsgi_script()", "--threads 4"),
  // It cannot have threads, and a request that waits for one hypervisor must not hold up all others.
  "nova-api": wsgi("nova-api", "nova.wsgi.osapi_compute", "--processes 3"),
  "cinder-api": wsgi("cinder-api", "cinder.wsgi.api", "--threads 1"),
  "neutron-server": wsgi(
    "neutron-server",
    "neutron_api",
    `--threads 4 --pythonpath /opt --env OS_NEUTRON_CONFIG_FILES=neutron.conf;${backend.name}.conf`,
  ),
  // nova uploads a snapshot in chunks.
  "glance-api": wsgi(
    "glance-api",
    "glance.wsgi.api",
    "--threads 4 --chunked-input-limit 33554432 --chunked-input-timeout 60 --socket-timeout 60",
  ),
};

export const novaApi = apis["nova-api"];
export const novaConductor = new Daemon(services, "nova-conductor", ["nova-conductor"]);
export const novaScheduler = new Daemon(services, "nova-scheduler", ["nova-scheduler"]);
export const cinderScheduler = new Daemon(services, "cinder-scheduler", ["cinder-scheduler"]);

const novaWorkers = [novaConductor, novaScheduler];
const workers = [...novaWorkers, cinderScheduler];

/** Has an API load its code and configuration again, and refuse no request meanwhile. */
export async function reload(name: keyof typeof apis): Promise<void> {
  const loads = async (): Promise<number> =>
    Number(await services.sh(`grep -c 'WSGI app 0 .* ready' /var/log/lab/${name}.log`));
  const before = await loads();
  await apis[name].hangUp();
  await waitFor(`${name} to load again`, async () => (await loads()) > before, 300);
}

export async function bootServicesHost(): Promise<void> {
  const [root, environment] = await Promise.all([debianRoot("services"), openstackEnvironment(lab.release)]);
  await services.install({ root, overlays: ["services"], shares: { "/var/lib/openstack": environment } });
  await services.powerOn();
  await plugIn(services);
  await services.sh("bash /opt/configure.sh");
}

/** For a node that is emulated, and too slow for the default timeouts. Call it before `startOpenStack`. */
export async function lengthenTimeouts(): Promise<void> {
  const calls = "\n[DEFAULT]\nrpc_response_timeout = 300\n";
  await appendFile(services.file("/etc/nova/nova.conf"), `${calls}service_down_time = 180\n`);
  await appendFile(services.file("/etc/cinder/cinder.conf"), calls);
}

/** Glance needs Ceph, which may still be starting. */
export async function startOpenStack(ceph: Promise<void>): Promise<void> {
  await publishServices();
  const { "glance-api": glanceApi, ...others } = apis;
  await Promise.all(Object.values(others).map((daemon) => daemon.start()));
  await waitFor("Keystone", () => keystone.get("/services"), 300);
  await fillCatalogue();
  // The control plane's services call each other as the administrator, and Neutron binds ports only for this role.
  await grant("service", await idInKeystone("user", admin.name), await idInKeystone("project", admin.name));
  await Promise.all(workers.map((daemon) => daemon.start()));
  await Promise.all([
    createNovaUser(),
    ceph.then(() => glanceApi.start()).then(createGuestImages),
    createFlavors(),
    createGuestNetwork(),
    createCephVolumeTypes(),
  ]);
  const registered = async (): Promise<unknown[]> => (await nova.get<{ services: unknown[] }>("/os-services")).services;
  await waitFor("nova's conductor and scheduler", async () => (await registered()).length === novaWorkers.length, 300);
}

/** Headless Services with hand-made endpoints, whose names resolve on hosts without kube-proxy too. */
async function publishServices(): Promise<void> {
  const objects = Object.entries(ports).flatMap(([name, port]) => [
    { apiVersion: "v1", kind: "Service", metadata: { name }, spec: { clusterIP: "None", ports: [{ port }] } },
    {
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: { name, labels: { "kubernetes.io/service-name": name } },
      addressType: "IPv4",
      endpoints: [{ addresses: [services.address], conditions: { ready: true } }],
      ports: [{ port }],
    },
  ]);
  await apply(...objects);
  await setSecret("nova-rabbitmq-user", {
    TRANSPORT_URL: `rabbit://nova:lab-rabbit-password@${authority("rabbitmq-nova")}/nova`,
  });
}

async function createInKeystone(kind: string, fields: object): Promise<string> {
  const answer = await keystone.post<Record<string, { id: string }>>(`/${kind}s`, { [kind]: fields });
  return String(answer[kind]?.id);
}

/** Every service has both interfaces, since the control plane's clients and the product's differ in their choice. */
async function fillCatalogue(): Promise<void> {
  const catalogue = {
    placement,
    image: glance,
    compute: nova,
    network: neutron,
    volumev3: cinder,
    "key-manager": barbican,
  };
  for (const [type, { url }] of Object.entries(catalogue)) {
    const service_id = await createInKeystone("service", { type, name: type });
    for (const visibility of ["public", "internal"]) {
      await createInKeystone("endpoint", { service_id, url, interface: visibility, region_id: "RegionOne" });
    }
  }
}

async function idInKeystone(kind: string, name: string): Promise<string> {
  const answer = await keystone.get<Record<string, { id: string }[]>>(`/${kind}s?name=${name}`);
  return String(answer[`${kind}s`]?.[0]?.id);
}

async function grant(role: string, user: string, project: string): Promise<void> {
  await keystone.send("PUT", `/projects/${project}/users/${user}/roles/${await idInKeystone("role", role)}`);
}

async function createNovaUser(): Promise<void> {
  const project = await createInKeystone("project", { name: "service", domain_id: "default" });
  const user = await createInKeystone("user", { name: "nova", domain_id: "default", password: novaPassword });
  for (const role of ["admin", "service"]) await grant(role, user, project);
  await setSecret("nova-keystone-user", {
    OS_AUTH_URL: keystone.url,
    OS_USERNAME: "nova",
    OS_PASSWORD: novaPassword,
    OS_PROJECT_NAME: "service",
    OS_PROJECT_DOMAIN_NAME: "Default",
    OS_USER_DOMAIN_NAME: "Default",
    OS_REGION_NAME: "RegionOne",
    OS_INTERFACE: "internal",
  });
}

export async function createImage(id: string, name: string, disk: Buffer): Promise<void> {
  await glance.post("/v2/images", { id, name, disk_format: "raw", container_format: "bare", visibility: "public" });
  await glance.send("PUT", `/v2/images/${id}/file`, disk);
}

async function createGuestImages(): Promise<void> {
  await waitFor("Glance", () => glance.get("/v2/images"), 300);
  for (const [name, { id, disk }] of Object.entries(guestImages)) await createImage(id, name, await disk());
}

async function createFlavors(): Promise<void> {
  for (const [name, { ram, specs }] of Object.entries(flavors)) {
    await nova.post("/flavors", { flavor: { id: name, name, ram, vcpus: 1, disk: 1 } });
    await nova.post(`/flavors/${name}/os-extra_specs`, { extra_specs: specs });
  }
}
