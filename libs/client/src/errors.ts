import type { Gate, Problem, ProblemCode } from '@holdpoint/contracts';

/** The parent of every error that this package makes. No message holds a token. */
export class HoldpointError extends Error {
  override readonly name: string = 'HoldpointError';
}

/** The address or the token is missing, or cannot be right. Nothing was sent. */
export class ConfigurationError extends HoldpointError {
  override readonly name = 'ConfigurationError';
}

/** A file cannot be attached, so the action was not run. */
export class AttachmentError extends HoldpointError {
  override readonly name = 'AttachmentError';
}

/** Holdpoint answered, and refused. */
export class ApiError extends HoldpointError {
  override readonly name = 'ApiError';
  /** Stable, and the thing to branch on. A newer server may send codes that are not listed. */
  readonly code: ProblemCode;
  readonly status: number;
  /** On a 409 about a gate, that gate as it is now. */
  readonly gate: Gate | null;

  constructor(
    readonly problem: Problem,
    readonly retryAfterSeconds: number | null = null,
  ) {
    super(problem.detail);
    this.code = problem.code;
    this.status = problem.status;
    this.gate = problem.gate ?? null;
  }
}

/** No answer came from Holdpoint. The request may or may not have taken effect. */
export class UnreachableError extends HoldpointError {
  override readonly name = 'UnreachableError';

  constructor(
    readonly url: string,
    /** What went wrong, such as "the connection was refused". */
    readonly reason: string,
    readonly retryAfterSeconds: number | null = null,
    options?: ErrorOptions,
  ) {
    super(
      `Cannot reach Holdpoint at ${url}: ${reason}. Check that it is running (\`holdpoint up\`) and that the address is right.`,
      options,
    );
  }
}

/** Something answered, but not as Holdpoint does: a redirect, or a page that is not JSON. */
export class UnexpectedResponseError extends HoldpointError {
  override readonly name = 'UnexpectedResponseError';

  constructor(
    readonly url: string,
    readonly status: number,
    what: string,
  ) {
    super(`${url} answered with ${what}. Check that this is Holdpoint's own address, with the right scheme.`);
  }
}

/** A failure that the same request may get past later. */
export function isTransient(error: unknown): error is ApiError | UnreachableError {
  return (
    error instanceof UnreachableError || (error instanceof ApiError && [429, 503].includes(error.status))
  );
}
