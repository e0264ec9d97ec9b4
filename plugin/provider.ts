// Serves ComputeStack to programs in other languages.
import { basename } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { ComputeStack } from "../components";
import schema from "./schema.json";
import { withNulls } from "./unset";

/** `root` is the folder of the npm package, or of a clone, and `release` the version in its package.json. */
export function serve(root: string, release: string): Promise<void> {
  const version = pinnedVersion(root) ?? release;
  const provider = { version, schema: JSON.stringify({ ...schema, version }), construct };
  return pulumi.provider.main(provider, process.argv.slice(2));
}

/**
 * An SDK fetches the version that its schema names. So a clone that Pulumi made names the tag or the commit that it is
 * kept under. With the version of package.json, a program would run that release instead.
 */
function pinnedVersion(root: string): string | undefined {
  return /^resource-.+-v(\d+\.\d+\.\d+.*)$/.exec(basename(root))?.[1];
}

function construct(
  name: string,
  type: string,
  inputs: pulumi.Inputs,
  options: pulumi.ComponentResourceOptions,
): Promise<pulumi.provider.ConstructResult> {
  if (!(type in schema.resources)) throw new Error(`This package has no ${type}. Its one resource is ComputeStack.`);
  const { urn, cinder, issuers } = new ComputeStack(name, withNulls(inputs), options);
  return Promise.resolve({ urn, state: { cinder, issuers } });
}
