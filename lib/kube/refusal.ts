import type { Collection } from "./paths";

/** The server's answer, when it is not the one that was asked for. */
export class Refusal extends Error {
  retryAfterSeconds?: number;

  constructor(
    readonly status: number,
    message: string,
    public collection?: Collection,
  ) {
    super(message);
  }
}

export function isRefusal(failure: unknown, status: number): boolean {
  return failure instanceof Refusal && failure.status === status;
}
