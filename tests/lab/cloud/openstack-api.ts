// OpenStack's APIs, as its administrator. Only the lab's hosts can reach them, so the client is curl on one of them.
import { services } from "../machine/host";

/** The Services of the `atmosphere` profile. */
export const ports = {
  "keystone-api": 5000,
  "glance-api": 9292,
  "placement-api": 8778,
  "barbican-api": 9311,
  "nova-api": 8774,
  "nova-metadata": 8775,
  "neutron-server": 9696,
  "cinder-api": 8776,
  "nova-novncproxy": 6080,
  "rabbitmq-nova": 5672,
};

export type ServiceName = keyof typeof ports;

export function authority(service: ServiceName): string {
  return `${service}.openstack.svc.cluster.local:${ports[service]}`;
}

/** A user, and its project of the same name. */
export interface Account {
  name: string;
  password: string;
}

export const admin: Account = { name: "admin", password: "lab-admin-password" };

const curl = ["curl", "--silent", "--show-error", "--fail-with-body", "--max-time", "120"];
const tokens = new Map<string, string>();

function signIn(user: Account): Promise<string> {
  const named = { name: user.name, domain: { id: "default" } };
  const identity = { methods: ["password"], password: { user: { ...named, password: user.password } } };
  return services.run(
    [...curl, "--json", "@-", "-o", "/dev/null", "-w", "%header{x-subject-token}", `${keystone.url}/auth/tokens`],
    JSON.stringify({ auth: { identity, scope: { project: named } } }),
  );
}

class Api {
  readonly url: string;

  constructor(
    private readonly service: ServiceName,
    private readonly path = "",
    private readonly microversion?: string,
    private readonly user = admin,
  ) {
    this.url = `http://${authority(service)}${path}`;
  }

  as(user: Account): Api {
    return new Api(this.service, this.path, this.microversion, user);
  }

  get<T>(path: string): Promise<T> {
    return this.send("GET", path);
  }

  post<T>(path: string, body: object): Promise<T> {
    return this.send("POST", path, body);
  }

  /** A body is sent as JSON, unless it is a Buffer. */
  async send<T>(method: string, path: string, body?: object): Promise<T> {
    const token = tokens.get(this.user.name) ?? (await signIn(this.user));
    tokens.set(this.user.name, token);
    const raw = Buffer.isBuffer(body);
    const headers = [
      `X-Auth-Token: ${token}`,
      `Content-Type: application/${raw ? "octet-stream" : "json"}`,
      `OpenStack-API-Version: ${this.microversion ?? ""}`,
      "Expect:",
    ];
    const options = [...headers.flatMap((header) => ["--header", header]), ...(body ? ["--data-binary", "@-"] : [])];
    const answer = await services.run(
      [...curl, "--request", method, ...options, this.url + path],
      raw ? body : JSON.stringify(body),
    );
    return JSON.parse(answer || "null") as T;
  }
}

export const keystone = new Api("keystone-api", "/v3");
export const glance = new Api("glance-api");
export const placement = new Api("placement-api", "", "placement 1.39");
export const barbican = new Api("barbican-api");
export const neutron = new Api("neutron-server");
export const cinder = new Api("cinder-api", "/v3", "volume 3.70");
export const nova = new Api("nova-api", "/v2.1", "compute 2.96");

/** From 2.88, nova 2025.1 asks each hypervisor that it lists for its uptime, and waits a minute for one that has left. */
export const novaWithoutUptime = new Api("nova-api", "/v2.1", "compute 2.87");
