// What the service does with raw text, on whichever thread.
import type { COMMANDS, ReplyOf, RequestOf } from '@holdpoint/contracts';
import { maskInspected, maskReply } from '@holdpoint/masking';
import { inspectCall } from '@holdpoint/inspection';

export type Job = 'inspect' | 'mask';
export type Input<J extends Job> = RequestOf<(typeof COMMANDS)[J]>;
export type Output<J extends Job> = ReplyOf<(typeof COMMANDS)[J]>;

export const JOBS: { [J in Job]: (input: Input<J>) => Output<J> } = {
  inspect: ({ request, patterns }) =>
    maskInspected(request, inspectCall(request.ask, request.boundaries), patterns),
  mask: ({ value, patterns }) => maskReply(value, patterns),
};
