// Tells a credential from what only names or points at one. It has nothing to go by but how both look.
import { isBlank, isPointer } from "./references";

// A name that ends otherwise, such as PASSWORD_FILE or rbd_secret_uuid, only points at a credential.
const CREDENTIAL_NAME = /(password|passwd|passphrase|token|secret|(secret|private|access|api)[_.-]?key|[_.-]pass)$/i;

/** Switches, and the start of a block. */
const NO_VALUE = /^(|true|false|yes|no|on|off|none|null|~|[01]|[|>[{][-+]?)$/i;

// In Kubernetes a "secret" is as often the object as the value. These names say which.
const SECRET_AS_VALUE =
  /(client|shared|jwt|app|api|auth|signing|session|cookie|hmac|credential|consumer)[_.-]?secret$/i;
const SECRET_AS_OBJECT =
  /(existing|pull|registry|tls|ssl|certs?|certificate|(\b|_)ca|keyring|pool|rbd|ceph|password|credentials|k8s)[_.-]?secret$/i;

const OBJECT_NAME = /^([a-z0-9-]{1,63}\/)?[a-z0-9][a-z0-9.-]{0,252}$/;
/** A part of a name that a person chose, such as ceph, s3, k8s or 2. */
const WORD = /^([a-z]{1,20}(\d{1,3}[a-z]?)?|\d{1,4})$/;

export function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

export function isCredential(name: string, value: string): boolean {
  return namesCredential(name) && !NO_VALUE.test(value) && !isBlank(value) && !isPointer(value) && !isName(name, value);
}

/** Whether the value is the name of a Secret, or of a key in one. */
function isName(name: string, value: string): boolean {
  if (/secret[_.-]?key$/i.test(name)) return /^([a-z]{1,20}[_.-]){0,4}(password|token|key|username)$/.test(value);
  if (!/secret$/i.test(name) || !OBJECT_NAME.test(value)) return false;
  const words = value.split(/[/.-]/);
  if (SECRET_AS_OBJECT.test(name)) return words.every((word) => word.length < 24);
  return !SECRET_AS_VALUE.test(name) && words.length > 1 && words.every((word) => WORD.test(word));
}
