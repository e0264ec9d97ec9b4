// The two ways in which a request fails: with an answer, and without one.

interface Details {
  retryAfterSeconds?: number;
  /** It is not in the service's own form, so a gateway on the way may have given it. */
  isForeign?: boolean;
  mayHaveActed?: boolean;
}

/** The server's answer, when it is not the one that was asked for. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: Details = {},
  ) {
    super(message);
  }
}

export class Unreachable extends Error {
  readonly code: string;
  /** False only if the connection was never made. */
  readonly wasSent: boolean;

  constructor(message: string, { code, wasSent }: Pick<Unreachable, "code" | "wasSent">) {
    super(message);
    this.code = code;
    this.wasSent = wasSent;
  }
}

export function isRefusal(failure: unknown, ...statuses: number[]): failure is Refusal {
  return failure instanceof Refusal && statuses.includes(failure.status);
}

/** An ingress without a route answers 404 too, and that says nothing of the object. */
export function unlessGone(failure: unknown): undefined {
  if (!isRefusal(failure, 404) || failure.details.isForeign) throw failure;
}

/** Whether the server may have done what was asked, although the request failed. */
export function mayHaveActed(failure: unknown): boolean {
  if (failure instanceof Unreachable) return failure.wasSent;
  if (!(failure instanceof Refusal)) return true;
  return failure.details.mayHaveActed ?? (failure.status >= 500 && failure.status !== 503);
}
