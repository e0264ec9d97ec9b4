import assert from "node:assert/strict";
import fc from "fast-check";
import { ranked } from "../../../../lib/hypervisors/ranking";

const host = fc.record({ isAllowed: fc.boolean(), grave: fc.nat(1), slight: fc.nat(2), room: fc.nat(5) });

const ranking = {
  isAllowed: ({ isAllowed }) => isAllowed,
  drawbacks: ({ grave, slight }) => [grave, slight],
  room: ({ room }) => room,
  isPlainlyWorse: ({ slight }) => slight === 2,
};

describe("ranked", () => {
  it("gives the order of a plain sort", () => {
    fc.assert(
      fc.property(fc.array(host, { maxLength: 30 }), (some) => {
        const all = some.map((one, index) => ({ ...one, index }));
        const sorted = all
          .filter(ranking.isAllowed)
          .sort((a, b) => a.grave - b.grave || a.slight - b.slight || b.room - a.room);
        assert.deepEqual([...ranked(all, ranking)], sorted);
      }),
    );
  });

  it("finds the first without asking about those with less room", () => {
    const all = Array.from({ length: 1000 }, (_, index) => ({ isAllowed: true, grave: 0, slight: 0, room: index % 3 }));
    let asked = 0;
    const [first] = ranked(all, { ...ranking, isAllowed: () => ++asked > 0 });
    assert.deepEqual([first, asked], [all[2], 3]);
  });
});
