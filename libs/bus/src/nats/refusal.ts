import { ErrorCode, type NatsError } from 'nats';

const CREDENTIALS = [ErrorCode.AuthorizationViolation, ErrorCode.BadAuthentication].join('|');

/** By the codes of the error and of its cause. The first that matches counts. */
const CAUSES: [sign: RegExp, why: string, remedy: string][] = [
  [new RegExp(CREDENTIALS), 'it refused the credentials', 'Check the user and password in NATS_URL.'],
  [
    /BAD_CREDS/,
    'NATS_CREDS_FILE holds no JWT and seed',
    'Name the `.creds` file that `nsc` made for the user.',
  ],
  [
    /ALTNAME/,
    'its certificate is for another host',
    'Put a host that the certificate names in NATS_URL, or issue one that names this host.',
  ],
  [
    /UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED|CERT_SIGNATURE/,
    'its certificate is not signed by a trusted authority',
    'Set NATS_CA_FILE to the certificate of the authority that signed it.',
  ],
  [
    /CERT_(HAS_EXPIRED|NOT_YET)/,
    'its certificate is out of date',
    "Renew it, or correct this machine's clock.",
  ],
  [
    // In TLS 1.3 a client is refused after its handshake has ended, and nats.js then only times out.
    /ALERT_(BAD_CERTIFICATE|CERTIFICATE|UNKNOWN_CA)|^TIMEOUT .* over TLS/,
    'it did not complete the TLS connection',
    'Check that it can be reached. If it verifies clients, set NATS_CERT_FILE and NATS_KEY_FILE to a pair that it trusts.',
  ],
  [
    /SERVER_OPT_NA/,
    'it does not offer TLS',
    'Turn TLS on in the server, or use nats:// and unset NATS_CA_FILE and NATS_CERT_FILE.',
  ],
  [
    /^TLS |ERR_OSSL/,
    'the client certificate or its key cannot be used',
    'Check that NATS_CERT_FILE and NATS_KEY_FILE are PEM files, and a pair.',
  ],
];

/** Why the first connection failed, and what to do about it. */
export function refusal(url: string, cause: NatsError, usesTls: boolean): Error {
  const inner = cause.chainedError as NatsError | undefined;
  const signs = `${cause.code} ${inner?.code}${usesTls ? ' over TLS' : ''}`;
  const [, why, remedy] = CAUSES.find(([sign]) => sign.test(signs)) ?? [
    undefined,
    cause.message.toLowerCase().replaceAll('_', ' '),
    'Check that it is running and that NATS_URL is right.',
  ];
  return new Error(`Cannot use NATS at ${url}: ${why}. ${remedy}`, { cause });
}
