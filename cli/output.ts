/** Every `--json` goes through here, which is how tests/released/surface.txt learns its keys. */
export function printJson(value: object): void {
  console.log(JSON.stringify(value, undefined, 2));
}
