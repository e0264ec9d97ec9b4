import type { Output } from "@pulumi/pulumi";

/**
 * A UUID or a credential: text that may be unknown until `pulumi up`. It goes only into the data of a ConfigMap or a
 * Secret, and into a pod's hash, so that policies and the API server can judge every pod at the first preview.
 */
export type Late = string | Output<string>;

export function isOutput(value: unknown): value is Output<string> {
  return typeof value === "object" && value !== null && "__pulumiOutput" in value;
}

/** Computes text from late values: at once if all of them are plain, so that rendering needs no engine. */
export function whenKnown(values: Late[], compute: (known: string[]) => string): Late {
  const pending = values.find(isOutput);
  if (!pending) return compute(values.filter((value) => typeof value === "string"));
  return pending.apply<string>(
    (known) =>
      whenKnown(
        values.map((value) => (value === pending ? known : value)),
        compute,
      ) as Output<string>,
  );
}

/** Stands for an Output where there is no engine. Whatever is computed from it is unknown too. */
export const unknown = { __pulumiOutput: true, apply: (): unknown => unknown } as unknown as Output<string>;
