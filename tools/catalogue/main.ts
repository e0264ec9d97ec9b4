import { writeFile } from "node:fs/promises";
import { dataFile, type Entry, type Program } from "../../components/shared/catalogue/entries";
import { runMain } from "../run-main";
import { libvirtEntries } from "./libvirt";
import { novaEntries } from "./nova";

async function write(program: Program, entries: Entry[]): Promise<void> {
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`).sort();
  await writeFile(dataFile(program), lines.join(""));
  console.error(`Wrote ${lines.length} entries to ${dataFile(program)}`);
}

async function main(): Promise<void> {
  await write("nova", await novaEntries());
  await write("libvirt", await libvirtEntries());
}

runMain(main);
