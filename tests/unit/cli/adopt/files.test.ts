import assert from "node:assert/strict";
import fc from "fast-check";
import { readKeepalived, readLibvirt, readOslo } from "../../../../cli/adopt/conf-files";
import { checkSize } from "../../../../cli/adopt/draft";
import { Notes } from "../../../../cli/adopt/notes";
import { literal } from "../../../../cli/adopt/nova-conf";
import { writeOslo } from "../../../../components/nova-compute/format";
import { UnreadableInput } from "../../../../lib/input";
import { addMount, adopt, cluster, mainOf, novaPod } from "../../../support/adopt";

describe("computectl adopt, reading files", () => {
  it("takes a BOM, CRLF, comments, colons and quotes", () => {
    const { remaining, unreadable } = readOslo([
      '\uFEFF[default]\r\n# a\r\n; b\r\nx: "1"\r\n\r\n[Libvirt]\r\ny=a=b\r\n',
    ]);
    assert.deepEqual([Object.fromEntries(remaining), unreadable], [{ "DEFAULT.x": ["1"], "libvirt.y": ["a=b"] }, []]);
    assert.deepEqual(Object.fromEntries(readLibvirt('a = "x # y" # z\r\nb=-1').remaining), { a: "x # y", b: -1 });
  });

  it("refuses a file past its limits at once", async () => {
    await assert.rejects(adopt(cluster({ nova: "\n".repeat(20_000) })), /nova.conf has more than 20000 lines/);
    await assert.rejects(adopt(cluster({ qemu: "#".repeat(40_000) })), UnreadableInput);
  });

  it("answers files that would make a pattern backtrack, with a bounded list of problems", async () => {
    const nova = `${"[vnc\n".repeat(5000)}[DEFAULT]\n${`instance_name_template = ${"://".repeat(10)}\n`.repeat(5000)}`;
    const qemu = `user = "nova"\nnamespaces = [${"1".repeat(30_000)}`;

    const { subjects } = await adopt(cluster({ nova, qemu }));

    assert.deepEqual([subjects.length, subjects.at(-1)], [201, "4801 more problems"]);
  });

  it("does not put an option under the heading before one that it cannot read, or show a stray key", async () => {
    const nova = "[DEFAULT]\nAAHUSHAAAA==\n[my section]\ncpu_allocation_ratio = 9";

    const { settings, subjects } = await adopt(cluster({ nova }));

    assert.equal(settings.nova.allocationRatios.cpu, 4.5);
    assert.deepEqual(subjects, ["nova.conf line 21", "nova.conf line 22", "nova.conf line 23"]);
  });

  it("drops no __proto__ in silence, and prints no control character", async () => {
    const objects = cluster({ nova: "[__proto__]\n__proto__ = 1", qemu: 'user = "nova"\n__proto__ = 1' });
    mainOf(novaPod(objects)).env.push({ name: "__proto__", value: "1" });
    addMount(novaPod(objects), "/a\u001b[2J", { nfs: { server: "a", path: "/" } });

    const { subjects, text } = await adopt(objects);

    assert.deepEqual(subjects, ["qemu.conf __proto__", "nova-compute's mount /a?[2J", "nova.env.__proto__"]);
    assert.match(text, /nova.conf \[__proto__\] __proto__/);
  });

  it("says when the stack file is more than Pulumi can hand over", () => {
    const notes = new Notes();
    checkSize({ nova: { podAnnotations: { a: "x".repeat(200_000) } } }, notes);
    assert.match(notes.parts().problems[0].reason, /^It has over 128 KiB of settings/);
  });

  it("gives back each value that the stack would write, and never throws", () => {
    const property = fc.property(fc.string(), (value) => {
      assert.equal(literal(readOslo([writeOslo({ a: { b: value } })]).take("a.b")?.[0] ?? "none"), value);
      for (const read of [readLibvirt, readKeepalived, (text) => readOslo([text])]) read(value);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
