// The ways in which a value points at a credential that is kept somewhere else.

/** What is filled in later. */
const BLANKS = [
  // $NAME, $(NAME), `command`, <name>, %(name)s, also with a backslash or a quote before it.
  /^[\\"']{0,3}(`|\$\$?[({\w@]|<|%[(s{]|\{%)/,
  // ${NAME}, {{ name }} and #{name}, also within other text.
  /\$\{\w|\$\([A-Za-z_]+[ )]|\{\{[ .\w-]|^\{\{|^#\{\w/,
  // __NAME__, @NAME@, %NAME%, {name}, ((name)), [[ name ]], and the parameters of an SQL statement.
  /^(__\w+__|@@?\w+@@?|%%?\w+%%?|\{[a-z_]*\}|\{[A-Z_]+\}|\(\([\w./-]*(\)\))?|\[\[( ?[\w.]+ ?\]\])?|\?|:[a-z_]+)[;)]?$/,
];

const STORES = [
  ...["file", "env", "op", "secrets?", "secretref", "k8s", "kubernetes", "keyring", "keychain", "exec", "fd"],
  ...["barbican", "hashivault", "openbao", "azurekeyvault", "(aws|gcp|azure|cloud|tpm)?[_-]?kms", "(aws|gcp)?sm"],
  ...["(aws)?secretsmanager", "(aws)?ssm", "engine", "handle", "tpm2?", "yubikey"],
];

const POINTERS = [
  // Paths, unless that is base64 which starts with a slash, and the names of files.
  /^(?!\/[A-Za-z\d/]*(\+[A-Za-z\d+/]*=*|=+)$)@?(\.{0,2}|~)\/|^[A-Za-z]:\\/,
  /^@?[\w./-]{1,200}\.(pem|key|crt|der|p8|p12|pfx|jks|gpg|asc|txt|json|ya?ml|conf|env|keyring|keytab)$/,
  /^([a-z._-]{1,40}\/){1,9}[a-z_-]{0,40}(key|token|password|secret)$|^([\w.-]{1,40}\/){0,9}id_(rsa|ecdsa|ed25519)$/,
  // The name of a variable, and a program's ways to read one.
  /^[A-Z][A-Z\d_]{0,100}_(PASSWORD|PASSWD|PASS|TOKEN|SECRET|KEY)$/,
  /^(process\.env|os\.environ|env|\.Values|var|local|self|settings|secrets|config|args|NEW|OLD|excluded)\.[A-Za-z_.]+;?$/,
  /^[a-z_][\w.]{0,100}(\(\)?;?$|\(["'/$]|\[($|["']))|^ENV\[/,
  // YAML's tags and aliases.
  /^!(vault|secret|env|env_var|ENV|include|Ref|Sub|GetAtt)( |$)|^\*[a-z_-]{0,60}(key|token|password|secret)$/,
  // A column of a database, as Open vSwitch names one.
  /^db:\w+,\w+,\w+$/,
  // A store of secrets or keys, and what SOPS has encrypted.
  new RegExp(`^(${STORES.join("|")}):[/\\w$~.]`),
  /^(vault:|ref\+\w+:\/\/|arn:aws[\w-]*:(secretsmanager|ssm|kms):|ENC\[|pkcs11:(?!.*pin-value=))/,
  /^projects\/[\w-]+\/(secrets|locations)\/|^https?:\/\/[^\s@?]{1,200}\/(secrets?|keys|containers)\/[^\s@?]+$/,
];

/** No reference is longer, and the patterns then need not be linear. */
const longest = 1000;

export function isBlank(value: string): boolean {
  return BLANKS.some((pattern) => pattern.test(value.slice(0, longest)));
}

export function isPointer(value: string): boolean {
  return POINTERS.some((pattern) => pattern.test(value.slice(0, longest)));
}
