// Signing in, and staying signed in.
import { z } from "zod";
import { ask } from "../http/ask";
import { Refusal } from "../http/refusal";
import { nameOf, type Patience } from "../http/retries";
import type { Transport } from "../http/transport";
import type { Credentials } from "./credentials";

/** It is final: a Keystone may lock the user out after a few more. */
export class SignInRefused extends Error {}

const text = z.string().nullish();
const endpoint = z.object({ interface: z.string(), region_id: text, region: text, url: z.string() });
const issued = z.object({
  token: z.object({
    issued_at: text,
    expires_at: text,
    project: z.object({ id: text }).nullish(),
    catalog: z.array(z.object({ type: text, name: text, endpoints: z.array(endpoint).default([]) })).default([]),
  }),
});

export type Token = z.output<typeof issued>["token"] & { id: string };

/** A token that was got with another ends with that one, however often it is renewed. */
const leastRenewalSeconds = 10;
const afterFailureSeconds = 60;

export class Keystone {
  private held?: Token;
  private renewAt = 0;
  /** Shared by all calls. A refused one stays for good. */
  private pending?: Promise<Token>;
  private hasAnswered = false;

  constructor(
    private readonly credentials: Credentials,
    private readonly transport: Transport,
  ) {}

  /** One with half of its life left, since nova goes on using a request's token until the move is over. */
  async token(patience: Patience): Promise<Token> {
    if (this.held && Date.now() < this.renewAt) return this.held;
    try {
      return await (this.pending ??= this.signIn(patience));
    } catch (error) {
      if (error instanceof SignInRefused) throw error;
      this.pending = undefined;
      if (!this.held || patience.signal?.aborted) throw error;
      // The old one may well outlast Keystone's fault.
      this.renewAt = Date.now() + afterFailureSeconds * 1000;
      return this.held;
    }
  }

  /** For a token that a service refuses. Another call may have renewed it meanwhile. */
  forget(token: Token): void {
    if (this.held === token) this.held = undefined;
  }

  private async signIn(patience: Patience): Promise<Token> {
    const url = new URL(this.credentials.url.replace(/(\/v3|\/v2\.0)?\/*$/, "/v3/auth/tokens"));
    const { headers, body } = await ask(this.transport, {
      ...patience,
      url,
      method: "POST",
      headers: {},
      body: { auth: this.credentials.auth },
      errors: z.never(),
      // Keystone repeats a request that it finds malformed, password and all.
      isSecret: true,
      isRepeatable: true,
      isFirstContact: !this.hasAnswered,
    }).catch((error: unknown) => {
      if (!(error instanceof Refusal && [400, 401, 403].includes(error.status))) throw error;
      throw new SignInRefused(`${error.message}; check the credentials, their domains and their project`);
    });
    const [id, token] = [headers["x-subject-token"], issued.safeParse(body).data?.token];
    if (!token || typeof id !== "string")
      throw new Error(`${nameOf(url)} does not answer as Keystone would; check auth_url`);

    // By Keystone's own clock, which may differ from this one.
    const life = Date.parse(token.expires_at ?? "") - (Date.parse(token.issued_at ?? headers.date ?? "") || Date.now());
    this.renewAt = Number.isNaN(life) ? Infinity : Date.now() + Math.max(life / 2, leastRenewalSeconds * 1000);
    this.hasAnswered = true;
    this.pending = undefined;
    return (this.held = { ...token, id });
  }
}
