import fc from "fast-check";
import type { z } from "zod";

/** Every run tries the same inputs. SEED picks others. */
export const seed = Number(process.env.SEED ?? 1);

const syntax = [...`$\\"'#;!=:,[]{}%@~ \t\n\r\0\u0085\u00a0\u2028\ufeffé日😀a0`, '"""', "$$", "${host}", "$host"];

/** Any Unicode text, but mostly made of what means something in one config format or another. */
export function awkwardText(maxLength = 12): fc.Arbitrary<string> {
  const anyCharacter = fc.string({ unit: "binary", minLength: 1, maxLength: 1 });
  const unit = fc.oneof({ arbitrary: fc.constantFrom(...syntax), weight: 5 }, anyCharacter);
  return fc.string({ unit, maxLength });
}

/** The generated values that a schema accepts. */
export function accepted<T>(schema: z.ZodType, values: fc.Arbitrary<T>): fc.Arbitrary<T> {
  return values.filter((value) => schema.safeParse(value).success);
}
