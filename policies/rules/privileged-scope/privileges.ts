import { baseline } from "./baseline";
import { coversHostPath, isHostPathPrivilege } from "./host-paths";

export const privilegeSpellings: string[] = baseline.flatMap((check) => check.privileges);

export function isPrivilege(text: string): boolean {
  return (
    isHostPathPrivilege(text) ||
    privilegeSpellings.some((spelling) => {
      const prefix = /^(\w+:)[A-Z]+$/.exec(spelling)?.[1];
      return prefix ? text.startsWith(prefix) && text !== prefix : text === spelling && !text.startsWith("hostPath:");
    })
  );
}

export function covers(granted: string, wanted: string): boolean {
  return granted === wanted || coversHostPath(granted, wanted);
}
