/** Does some slow work, and says when it starts and how long it took. */
export async function step<T>(what: string, work: () => Promise<T>): Promise<T> {
  const started = performance.now();
  console.error(`lab: ${what} ...`);
  const result = await work();
  console.error(`lab: ${what}: done in ${Math.round((performance.now() - started) / 1000)} s`);
  return result;
}
