import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';

/** An HTTP request that goes no further. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code: number = ErrorCode.InvalidRequest,
  ) {
    super(message);
  }
}
