import { createReadStream } from "node:fs";

/** Input that cannot be read. Its message is all that the user needs. */
export class UnreadableInput extends Error {
  /** Pulumi prints an error with this mark without a stack. */
  readonly __pulumiRunError = true;
}

/** The text of a file, or of standard input for `-`. */
export async function readText(file: string, largestMiB = 64): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > largestMiB * 2 ** 20)
        throw new Error(`larger than ${largestMiB} MiB. Split it, or name another file.`);
      chunks.push(chunk);
    }
    return textOf(Buffer.concat(chunks));
  } catch (error) {
    throw new UnreadableInput(`${file}: ${(error as Error).message}`, { cause: error });
  }
}

export function textOf(bytes: Buffer): string {
  // Windows PowerShell's `>` writes UTF-16.
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8", { fatal: true }).decode(bytes);
}
