import { writeFile } from "node:fs/promises";
import { libvirtDataFile } from "../../components/libvirt/catalogue";
import { novaDataFile } from "../../components/nova-compute/catalogue";
import type { Entry } from "../../lib/settings/catalogue/entries";
import { runMain } from "../run-main";
import { libvirtEntries } from "./libvirt";
import { novaEntries } from "./nova";

async function write(dataFile: string, entries: Entry[]): Promise<void> {
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`).sort();
  await writeFile(dataFile, lines.join(""));
  console.error(`Wrote ${lines.length} entries to ${dataFile}`);
}

async function main(): Promise<void> {
  await write(novaDataFile, await novaEntries());
  await write(libvirtDataFile, await libvirtEntries());
}

runMain(main);
