import { posix } from "node:path";

/** One spelling for each path. `/var/run` is a link to `/run` on today's hosts and in their images. */
export function normalizePath(path: string): string {
  return posix.resolve("/", path).replace(/^\/var\/run(?=\/|$)/, "/run");
}

/** Whether `path` lies strictly below `folder`. Both are normalized. */
export function isBelow(path: string, folder: string): boolean {
  return path !== folder && path.startsWith(folder === "/" ? folder : `${folder}/`);
}
