// HTTP clients, judged by method and address.
import type { Danger } from '../findings';
import { isDecisionAddress } from '../paths';
import { HTTP_CLIENTS, REQUEST_DANGERS } from '../tables/requests';
import { REASONS } from '../tables/reasons';
import { type Command, hasOption, valuesOf } from './command';

export function dangerOfRequest(command: Command): Danger | undefined {
  const { program, operands } = command;
  if (!HTTP_CLIENTS.has(program) && operands[0]?.value !== 'api') return undefined;
  const addresses = [...operands, ...valuesOf(command, '--url')].map(({ value }) => value);
  if (addresses.some(isDecisionAddress)) return REASONS.holdpointDecision;

  const stated = valuesOf(command, '-X', '--request', '--method').at(-1)?.value;
  const implied = hasOption(command, '-d', '--data', '--json', '--data-raw', '--data-binary')
    ? 'POST'
    : 'GET';
  const method = (
    stated ??
    addresses.find((word) => /^(?:DELETE|POST|PUT)$/.test(word)) ??
    implied
  ).toUpperCase();
  return REQUEST_DANGERS.find(
    ({ methods, address }) => methods.includes(method) && addresses.some((each) => address.test(each)),
  );
}
