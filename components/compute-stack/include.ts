import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { UnreadableInput } from "../../lib/input";
import { isKubeconfigText } from "../../lib/kube/kubeconfig";
import { product } from "../../lib/labels";
import { isCredentialAt } from "../../lib/settings/credentials";
import { listOf } from "../../lib/settings/fields";
import { isOutput } from "../../lib/settings/late";
import { Layered } from "../../lib/settings/layered";
import { isMap, type Layer, leavesOf, lineageOf, sizeOf } from "../../lib/settings/layers";
import { check, formatPlace, type Problem, SettingsError } from "../../lib/settings/problems";
import { filledLine } from "../../lib/settings/text";
import { onlyInStack } from "../../lib/stack/grants";
import { largestFileMiB, nameOf, SettingsFile } from "../../lib/stack/settings-file";

const mostFiles = 100;

export const include = listOf(filledLine).optional();

/** Settings, and the directory from which the files that they include are found. */
interface Source {
  name: string;
  layer: Layer;
  directory: string;
}

/** A stack's own settings, over those of the files that they include. `schema` tells which settings are credentials. */
export function withIncluded(own: Layer, directory: string, schema: z.ZodType): Layered {
  const files = new Map<string, Source>();
  let size = 0;
  const open = (path: string): Source => {
    const identity = existsSync(path) ? realpathSync(path) : path;
    const known = files.get(identity);
    if (known) return known;
    const source = { name: nameOf(path), layer: includedLayer(path, schema), directory: dirname(path) };
    files.set(identity, source);
    size += sizeOf(source.layer.value);
    if (files.size > mostFiles || size > largestFileMiB * 2 ** 20) {
      const limit = `${mostFiles} files, with ${largestFileMiB} MiB of settings in all`;
      throw new UnreadableInput(`${source.name}: is too much to include. A stack may include ${limit}.`);
    }
    return source;
  };
  const sources = lineageOf({ name: "", layer: own, directory }, (source) => includedBy(source, open), refuseCircle);
  return new Layered(sources.map(({ layer }) => layer));
}

function includedBy({ layer, directory }: Source, open: (path: string) => Source): Source[] {
  const { data = {}, problems } = check(z.object({ include }), isMap(layer.value) ? layer.value : {});
  refuse(problems, layer);
  return (data.include ?? []).map((file, index) => {
    try {
      return open(resolve(directory, file));
    } catch (error) {
      const place = layer.placeOf?.(["include", index]);
      if (!(error instanceof UnreadableInput) || !place) throw error;
      throw new UnreadableInput(`${error.message}\n  It is included by ${formatPlace(place)}.`);
    }
  });
}

function includedLayer(path: string, schema: z.ZodType): Layer {
  const file = SettingsFile.at(path);
  const keys = Object.keys(file.root);
  const layer = file.layer(new Map(keys.map((key) => [key, [key]])));
  const message = `is not allowed in an included file, whose top-level keys are settings without "${product}:"`;
  const ofStackFiles = keys.filter((key) => key === "config" || key.startsWith(`${product}:`));
  refuse(
    ofStackFiles.map((key) => ({ path: [key], message })),
    layer,
  );
  if (keys.includes("grants")) refuse([{ path: ["grants"], message: onlyInStack }], layer);
  refuse(secretsIn(layer.value, schema), layer);
  return layer;
}

/** Pulumi decrypts only what is in a stack file, and a credential in plain text would be in the repository. */
function secretsIn(settings: unknown, schema: z.ZodType): Problem[] {
  const message =
    "is a credential or an encrypted value, which an included file cannot hold; " +
    "refer to a Secret, or set it in the stack with `pulumi config set --secret --path`";
  return leavesOf(settings)
    .filter(([path, value]) => isOutput(value) || holdsSecret(schema, path, value))
    .map(([path]) => ({ path, message }));
}

/** Whether a setting's value is a credential itself, and no reference to one. */
export function holdsSecret(schema: z.ZodType, path: string[], value: unknown): boolean {
  if (value === null || typeof value === "object") return false;
  if (isCredentialAt(schema, path)) return true;
  return path.join(".") === "cluster.kubeconfig" && typeof value === "string" && isKubeconfigText(value);
}

function refuse(problems: Problem[], layer: Layer): void {
  if (problems.length > 0) throw new Layered([layer]).located(new SettingsError(problems));
}

function refuseCircle(chain: Source[]): never {
  const message = `leads in a circle (${chain.map(({ name }) => name).join(" includes ")}); remove one of them`;
  throw new SettingsError([{ path: ["include"], message, place: chain.at(-2)?.layer.placeOf?.(["include"]) }]);
}
