import { z } from "zod";
import { mapOf, text } from "../../../lib/settings/fields";
import { wrongType } from "../../../lib/settings/problems";

const fact = text(/^[\w.-]{1,128}$/, "the name that a hard stop gives, such as nodes.hostName");

// `pulumi config set --path` makes a number of a user id and a boolean of "true", and YAML makes a number of a release.
const oldValue = z
  .union([z.string(), z.number(), z.boolean()], {
    error: ({ input }) => wrongType(input, "the old value that the hard stop gives"),
  })
  .transform(String);

export const allowChangeFrom = mapOf(fact, oldValue, 1000).default({});
