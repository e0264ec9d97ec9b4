// What a program can tell of the run that it is in.
import * as pulumi from "@pulumi/pulumi";
import { MockMonitor } from "@pulumi/pulumi/runtime/mocks";

/** In a unit test, which must reach no cluster, and where there are no hooks. */
export function isMocked(): boolean {
  return pulumi.runtime.getMonitor() instanceof MockMonitor;
}

/** Whether this process is the program itself, and not the caller of an inline one or a package's plugin. */
export function isPlainProgram(): boolean {
  const { PULUMI_NODEJS_PROJECT: project, PULUMI_NODEJS_STACK: stack } = process.env;
  return project === pulumi.getProject() && stack === pulumi.getStack();
}

/** A resource's outputs as the engine has them. This is the call by which the SDK follows a reference to one. */
export async function stateOf(urn: string): Promise<Record<string, unknown>> {
  return ((await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn })) as { state: Record<string, unknown> })
    .state;
}

/** An Output's value, or nothing where a preview does not know it. */
export async function valueIfKnown<T>(output: pulumi.Output<T>): Promise<T | undefined> {
  let value: T | undefined;
  // `apply` passes over an unknown value, and `isSecret` answers once it has run or been passed over.
  await pulumi.isSecret(output.apply((known) => void (value = known)));
  return value;
}

/** Arguments with an Output in place of each Promise, so that the schemas meet one kind of late value. */
export function withOutputs(value: unknown): unknown {
  if (value instanceof Promise) return pulumi.output(value);
  if (Array.isArray(value)) return value.map(withOutputs);
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, withOutputs(field)]));
}
