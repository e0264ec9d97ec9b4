import type { V1Container, V1EnvVar } from "@kubernetes/client-node";
import type { Cloud } from "../cloud";
import { objectOf, type Source } from "../daemon";
import type { Draft } from "../draft";
import { carried, differs, harmless, type Notes, problem, type Verdict } from "../notes";
import { refusalOfValue, verdicts } from "../refusals";
import { exporterName, type Pod } from "./pod";
import { placeOfHelper } from "./fields";

/** Those from which other settings are made. */
const read =
  /^((EXTERNAL_)?CEPH_CINDER_USER|LIBVIRT_(EXTERNAL_)?CEPH_(CINDER_)?SECRET_UUID|ADDITIONAL_CEPH_USERS|NOVA_USER_UID|SSH_PORT|((API|VNC)_)?ISSUER_(KIND|NAME)|DEPENDENCY_(SERVICE|POD_JSON))$/;
const ofDaemons = /^(CEPH_CINDER_KEYRING|RPC_PROBE_(TIMEOUT|RETRIES))$/;
const ofHelpers =
  /^(POD_(NAME|NAMESPACE|UID|IP)|NAMESPACE|INTERFACE_NAME|PATH|TYPE|KEY_TYPES|REQUESTS_CA_BUNDLE|DEPENDENCY_(JOBS|DAEMONSET|CONTAINER|CUSTOM_RESOURCE))$/;

/** The variables that an operator has given the daemon. */
export function variablesOf(pod: Pod, helpers: V1Container[], notes: Notes): Draft {
  const { daemon } = pod;
  for (const helper of helpers.filter(({ name }) => name !== exporterName)) {
    for (const variable of helper.env ?? []) {
      const verdict =
        stockVerdict(variable) ??
        (ofHelpers.test(variable.name) ? verdicts.own : differs("No container of the stack's pod gets it"));
      notes.tell(`${placeOfHelper(daemon, helper, verdict)} variable ${variable.name}`, verdict);
    }
  }
  return carriedVariables(pod, daemon.main, notes);
}

/** A container's variables, for the setting `env` of a section. */
export function carriedVariables(
  { cloud, section, taken }: Pick<Pod, "cloud" | "taken"> & { section: string },
  container: V1Container,
  notes: Notes,
): Draft {
  const last = new Map(container.env?.map((variable) => [variable.name, variable]));
  const kept = [...last.values()].filter((variable) => {
    const verdict = taken.includes(variable.name)
      ? verdicts.own
      : (stockVerdict(variable) ?? refusalOf(cloud, variable, section) ?? carried(`It is in ${section}.env`));
    notes.tell(`${container.name}'s variable ${variable.name}`, verdict);
    return verdict.part === "carried";
  });
  return Object.fromEntries(kept.map((variable) => [variable.name, referenceOf(variable) ?? variable.value ?? ""]));
}

function stockVerdict({ name, valueFrom }: V1EnvVar): Verdict | undefined {
  if (read.test(name) && valueFrom)
    return problem("adopt needs this variable's value; set it as a literal in the chart, and run adopt again");
  return read.test(name) || ofDaemons.test(name) ? verdicts.own : undefined;
}

function refusalOf(cloud: Cloud, variable: V1EnvVar, section: string): Verdict | undefined {
  const { name, value = "", valueFrom } = variable;
  const asReference = `put it in a Secret, and set ${section}.env.NAME to { secret: SECRET, key: KEY }`;
  if (/^OS_\w+__\w+$/.test(name)) {
    return problem("It overrules an option of nova.conf; set that option in the chart instead, and run adopt again");
  }
  const reference = referenceOf(variable);
  if (reference) {
    const isUnset =
      (valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef)?.optional && !cloud.has(objectOf(reference));
    return isUnset ? harmless("It is optional, and its Secret or ConfigMap does not exist") : undefined;
  }
  if (valueFrom || /\$\(\w+\)/.test(value)) {
    return problem(`Kubernetes works out its value, which ${section}.env cannot ask for; set it there as text`);
  }
  if (value && /PASS(WORD|WD|PHRASE)?$|SECRET|TOKEN|KEY(RING)?$|CREDENTIAL/i.test(name)) {
    return problem(`The variable's name suggests a credential; ${asReference}`);
  }
  return refusalOfValue(value, asReference);
}

export function referenceOf(variable: V1EnvVar | undefined): Source | undefined {
  const { secretKeyRef, configMapKeyRef } = variable?.valueFrom ?? {};
  if (secretKeyRef?.name) return { secret: secretKeyRef.name, key: secretKeyRef.key };
  return configMapKeyRef?.name ? { configMap: configMapKeyRef.name, key: configMapKeyRef.key } : undefined;
}
