/** One of the Bot API's errors. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    description: string,
    readonly parameters?: object,
  ) {
    super(description);
  }
}

/** An error that only a bug in the caller could earn. */
export class Violation extends Refusal {
  constructor(what: string) {
    super(400, `Bad Request: ${what}`);
  }
}
