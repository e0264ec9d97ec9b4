import assert from "node:assert/strict";
import { reportOn } from "../../../../../cli/impact/report";
import type { Plan } from "../../../../../components/compute-stack/plan";
import { type Schema, settingsSchema } from "../../../../../tools/reference/json-schema";
import { findingsBetween, planFor, previewBetween } from "../../previews";
import { type Example, exampleStack } from "./answer";
import { answers } from "./answers";

/** The paths that take a value. A credential, a list of values and a map of values are one setting each. */
function settingsIn(schema: Schema, path = ""): string[] {
  const { title, properties = {}, additionalProperties, items, anyOf = [] } = schema;
  const isEncrypted = "secure" in properties;
  const fieldsOf = (child: unknown, step: string): string[] =>
    typeof child === "object" ? settingsIn(child as Schema, path + step).filter((one) => one !== path + step) : [];
  const below = [
    ...Object.entries(properties).flatMap(([key, child]) => settingsIn(child as Schema, path ? `${path}.${key}` : key)),
    ...fieldsOf(additionalProperties, ".NAME"),
    ...fieldsOf(items, "[]"),
    ...anyOf.flatMap((form) => fieldsOf(form, "")),
  ];
  return below.length === 0 || title === "credential" || isEncrypted ? [path] : [...new Set(below)];
}

const inPool = "pools.NAME.";
const settings = settingsIn(settingsSchema("inline"));

function stackWith(values: [path: string, value: unknown][]): Plan {
  const stack = JSON.parse(JSON.stringify(exampleStack));
  for (const [path, value] of values) {
    const keys = path.replaceAll("NAME", "one").replaceAll("[]", ".0").split(".");
    const parent = keys.slice(0, -1).reduce((section, key) => (section[key] ??= {}), stack);
    if (value === undefined) Reflect.deleteProperty(parent, keys.at(-1));
    else parent[keys.at(-1)] = structuredClone(value);
  }
  return planFor(stack);
}

/** The stack before and after. With `prefix`, only one pool changes. */
function plansOf(setting: string, { from, to, at = setting, beside = {} }: Example, prefix = ""): [Plan, Plan] {
  const others = Object.entries(beside).map(([path, value]): [string, unknown] => [prefix + path, value]);
  return [stackWith([...others, [prefix + at, from]]), stackWith([...others, [prefix + at, to]])];
}

function stopsBetween(from: Plan, to: Plan): string[] {
  const errors = findingsBetween(from, to).filter(({ severity }) => severity === "error");
  return errors.map(({ message }) => message.split(" ")[2]);
}

describe("a change to a setting", () => {
  it("is harmless, reported or stopped, for every setting", () => {
    assert.deepEqual(
      settings.filter((setting) => !(setting in answers || setting.replace(inPool, "") in answers)),
      [],
      "give each a line in tests/unit/components/compute-stack/changes/answers.ts",
    );
  });

  it("has no answer for a setting that does not exist", () => {
    assert.deepEqual(
      Object.keys(answers).filter((setting) => !settings.includes(setting)),
      [],
    );
  });

  for (const [setting, answer] of Object.entries(answers)) {
    if (answer.kind === "reported") {
      it(`is reported for ${setting}`, () => {
        const plans = plansOf(setting, answer);
        const { cautions, daemons, addresses } = reportOn(previewBetween(...plans), "there is no cluster");
        const remarks = [
          ...cautions,
          ...daemons.flatMap(({ laterGuests }) => laterGuests),
          ...addresses.filter(({ effect }) => effect !== "moves"),
        ];
        assert.deepEqual(stopsBetween(...plans), []);
        assert.notDeepEqual(remarks, []);
      });
    }
    if (answer.kind === "stopped" && settings.includes(inPool + setting)) {
      it(`is stopped for ${setting}, in the one pool that makes it`, () => {
        const stops = stopsBetween(...plansOf(setting, answer, inPool));
        assert.ok(stops.length > 0 && stops.every((fact) => fact.startsWith("pools.one.")), stops.join());
      });
    } else if (answer.kind === "stopped") {
      it(`is stopped for ${setting}`, () => {
        assert.notDeepEqual(stopsBetween(...plansOf(setting, answer)), []);
      });
    }
  }
});
