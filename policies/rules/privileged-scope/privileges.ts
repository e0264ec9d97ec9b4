import { baseline } from "./baseline";
import { coversHostPath, isHostPathPrivilege } from "./host-paths";

export const privilegeSpellings: string[] = baseline.flatMap((check) => check.privileges);

export function isPrivilege(text: string): boolean {
  return (
    isHostPathPrivilege(text) ||
    privilegeSpellings.some((spelling) => {
      const prefix = /^(\w+:)[A-Z]+$/.exec(spelling)?.[1];
      return prefix ? text.startsWith(prefix) && text !== prefix : text === spelling && !text.startsWith("hostPath:");
    })
  );
}

const capabilities = [
  "AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER",
  "FSETID IPC_LOCK IPC_OWNER KILL LEASE LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN NET_BIND_SERVICE",
  "NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN SYS_BOOT SYS_CHROOT SYS_MODULE SYS_NICE",
  "SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM ALL",
].flatMap((line) => line.split(" "));

/** Whether a privilege that is spelt well also has a value that a real pod could ask for. */
export function isPossible(privilege: string): boolean {
  const [, name, value = ""] = /^(\w+):(.*)/s.exec(privilege) ?? [];
  if (name === "capability") return capabilities.includes(value.replace(/^CAP_/, ""));
  if (name === "hostPort") return /^[1-9]\d*$/.test(value) && Number(value) <= 65535;
  if (name === "sysctl") return /^[a-z]+[./][a-z0-9_./-]+$/.test(value);
  return name === "hostPath" || /^[\w.:-]*$/.test(value);
}

export function covers(granted: string, wanted: string): boolean {
  return granted === wanted || coversHostPath(granted, wanted);
}
