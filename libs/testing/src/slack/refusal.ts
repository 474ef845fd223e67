/** What Slack answers with HTTP 200 and `ok: false`. */
export class Refusal extends Error {
  /** `violation` says what was wrong, if only a bug would make such a call. */
  constructor(
    readonly error: string,
    readonly more: { violation?: string; needed?: string } = {},
  ) {
    super(error);
  }
}

export const violation = (error: string, why: string): Refusal => new Refusal(error, { violation: why });
