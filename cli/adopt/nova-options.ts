// What is known of nova's options beyond the catalogue. Each pattern is for "section.option".
import { differs, harmless, type Verdict } from "./notes";
import { verdicts } from "./refusals";

const ofControlPlane = [
  /^(\w*database|conductor|scheduler|cors|wsgi|keystone_authtoken|oslo_middleware|ironic)\./,
  /^filter_scheduler\.(?!track_instance_changes$)/,
  /^DEFAULT\.(osapi_compute_|metadata_(listen|workers))/,
  /^(vnc|spice|serial_console)\.(\w+proxy_(host|port)|auth_schemes|vencrypt_\w+)$/,
  /^neutron\.(metadata_proxy_shared_secret|service_metadata_proxy)$/,
];

export function isOfControlPlane(name: string): boolean {
  return ofControlPlane.some((options) => options.test(name));
}

/** What nova ignores while it has a file in `log_config_append`. */
export const overruledByLogConfig =
  /^DEFAULT\.(debug|default_log_levels|publish_errors|watch_log_file|syslog_log_facility|use_(syslog|journal|json|stderr)|log_(dir|file|color|date_format|rotat\w+)|max_logfile_\w+)$/;

/** Options that the stack sets itself, with the only values under which guests would not notice. */
const required: [options: RegExp, value: RegExp][] = [
  [/^DEFAULT\.host$/, /^$/],
  [/^DEFAULT\.state_path$/, /^\/var\/lib\/nova\/?$/],
  [/^DEFAULT\.instances_path$/, /^(\/var\/lib\/nova|\$state_path)\/instances\/?$/],
  [/^DEFAULT\.compute_driver$/, /^libvirt\.LibvirtDriver$/],
  [/^DEFAULT\.servicegroup_driver$/, /^db$/],
  [/^libvirt\.connection_uri$/, /^(qemu(\+unix)?:\/\/\/system(\?socket=(\/var)?\/run\/libvirt\/libvirt-sock)?)?$/],
  [/^libvirt\.live_migration_scheme$/, /^tls$/],
  [/^libvirt\.live_migration_uri$/, /^qemu\+tls:\/\/%s\/system$/],
  [/\.insecure$|^libvirt\.live_migration_tunnelled$/, /^(false|no|off|0)$/i],
  [/^barbican\.verify_ssl$/, /^(true|yes|on|1)$/i],
];

/** Options that the stack has something else in place of, whatever their value. */
const replaced: [options: RegExp, verdict: Verdict][] = [
  [
    /^(placement|neutron|cinder|service_user)\.(auth_(?!type$)\w+|user_?name|password|(project|user)_(domain_)?(name|id)|application_credential_\w+)$/,
    differs("The stack uses the user of controlPlane.keystone instead, which needs the roles admin and service"),
  ],
  [/^DEFAULT\.log_config_append$/, differs("nova logs to the container's output, in its own format")],
  [/\.(lock_path|helper_command|policy_file)$|^DEFAULT\.(host|instances_path)$/, verdicts.own],
  [/^libvirt\.swtpm_(user|group)$/, harmless("The pod takes swtpm or tss, whichever user its image has")],
  [/^(vnc|spice)\.server_listen$/, differs("A guest's console listens only on network.address from its next start")],
  [
    /^libvirt\.rbd_(user|secret_uuid)$/,
    differs("With local disks the stack does not set it, so each Ceph backend of Cinder must name its rbd_secret_uuid"),
  ],
  [/^libvirt\.images_(rbd_(pool|ceph_conf)|volume_group)$/, harmless("Guests' own disks are of another type")],
];

/** The verdict on an option that needs no look at the catalogue or at the stack. */
export function standingVerdict(name: string, value: string): Verdict | undefined {
  if (isOfControlPlane(name)) return harmless("Only the control plane reads it");
  if (required.some(([options, needed]) => options.test(name) && !needed.test(value))) return verdicts.fixed;
  return replaced.find(([options]) => options.test(name))?.[1];
}

/** nova's defaults where the stack has another that guests would notice. The stack file gets nova's. */
export const keptDefaults = new Map<string, string>([
  ["DEFAULT.resume_guests_state_on_host_boot", "false"],
  ["DEFAULT.default_ephemeral_format", ""],
  ["libvirt.disk_cachemodes", ""],
  // nova then names none, and this is QEMU's.
  ["libvirt.hw_disk_discard", "ignore"],
  ["os_vif_ovs.ovsdb_connection", "tcp:127.0.0.1:6640"],
  ["barbican.barbican_endpoint_type", "public"],
  ["cinder.catalog_info", "volumev3::publicURL"],
]);

/** What holds for an option that neither sets, as far as a comparison with the stack needs it. */
export const novaDefaults = new Map<string, string>([
  ...keptDefaults,
  ["DEFAULT.servicegroup_driver", "db"],
  ["DEFAULT.use_cow_images", "true"],
  ["glance.num_retries", "3"],
  ["libvirt.images_type", "qcow2"],
  ["libvirt.images_rbd_pool", "rbd"],
  ["libvirt.live_migration_tunnelled", "false"],
  ["libvirt.live_migration_with_native_tls", "false"],
  ["libvirt.virt_type", "kvm"],
  ["vnc.novncproxy_base_url", "http://127.0.0.1:6080/vnc_auto.html"],
  ["barbican.verify_ssl", "true"],
]);
