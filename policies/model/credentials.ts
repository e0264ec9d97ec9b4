// Tells a credential from what only names or points at one. It has nothing to go by but how both look.

// A name that ends otherwise, such as PASSWORD_FILE or rbd_secret_uuid, only points at a credential.
const CREDENTIAL_NAME = /(password|passwd|passphrase|token|secret|(secret|private|access|api)[_.-]?key|[_.-]pass)$/i;

const NOT_CREDENTIALS = [
  // Switches, and the start of a block.
  /^(|true|false|yes|no|on|off|none|null|~|[01]|[|>[{][-+]?)$/i,
  // Blanks that are filled in later: $(NAME), ${NAME}, {{ name }}, <name>, %(name)s, __NAME__.
  /^(`|\$[({\w]|\{\{|<|%[(s]|__[A-Z_]+__$)/,
  // Paths, and the names of files.
  /^(\.{0,2}|~)\/|^[\w./-]{1,200}\.(pem|key|crt|txt|json|ya?ml|keyring)$/,
  // The name of a variable.
  /^[A-Z][A-Z_]{0,100}_(PASSWORD|TOKEN|SECRET|KEY)$/,
  // References into a store of secrets, and what SOPS has encrypted.
  /^(vault:|ref\+\w+:\/\/|(file|env|op|secret|secretref|k8s):[/\w]|arn:aws[\w-]*:(secretsmanager|ssm):|ENC\[)/,
  /^projects\/[\w-]+\/secrets\//,
];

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
  return namesCredential(name) && !NOT_CREDENTIALS.some((pattern) => pattern.test(value)) && !isName(name, value);
}

/** Whether the value is the name of a Secret, or of a key in one. */
function isName(name: string, value: string): boolean {
  if (/secret[_.-]?key$/i.test(name)) return /^([a-z]{1,20}[_.-]){0,4}(password|token|key|username)$/.test(value);
  if (!/secret$/i.test(name) || !OBJECT_NAME.test(value)) return false;
  const words = value.split(/[/.-]/);
  if (SECRET_AS_OBJECT.test(name)) return words.every((word) => word.length < 24);
  return !SECRET_AS_VALUE.test(name) && words.length > 1 && words.every((word) => WORD.test(word));
}
