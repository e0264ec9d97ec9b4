import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { labFile } from "../machine/paths";
import { run } from "../machine/shell";
import { cached } from "./cache";

/** The disk of files/guest.S. */
export async function bootSectorDisk(): Promise<Buffer> {
  const source = await readFile(labFile("guest.S"), "utf8");
  const built = await cached("guest", source, async (folder) => {
    const [object, disk] = [join(folder, "guest.o"), join(folder, "guest.img")];
    await run(["as", "-o", object], source);
    await run(["ld", "-Ttext", "0x7c00", "--oformat", "binary", "-o", disk, object]);
    await run(["truncate", "--size", "1M", disk]);
  });
  return readFile(join(built, "guest.img"));
}
