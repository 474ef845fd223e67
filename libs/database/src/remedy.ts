/** By the error's code and message. The first that matches counts. */
const REMEDIES: [sign: RegExp, remedy: string][] = [
  [/ALTNAME/, 'Put a host that its certificate names in DATABASE_URL, or issue one that names this host.'],
  [
    /UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED|CERT_SIGNATURE/,
    'No trusted authority signed its certificate. Set sslrootcert in DATABASE_URL to the file of the one that did.',
  ],
  [/CERT_(HAS_EXPIRED|NOT_YET)/, "Renew its certificate, or correct this machine's clock."],
  [
    /client certificate|ALERT_(BAD_CERTIFICATE|CERTIFICATE|UNKNOWN_CA)|ERR_OSSL/,
    'Set sslcert and sslkey in DATABASE_URL to a PEM certificate that it trusts, and its key.',
  ],
  [/no encryption|SSL off|SSL required/, 'It may require TLS: add ?sslmode=verify-full to DATABASE_URL.'],
  [/does not support SSL/, 'Turn TLS on in the server, or take the ssl parameters out of DATABASE_URL.'],
  [/^E(NOENT|ACCES|ISDIR) .*, (open|read)/, 'Check sslrootcert, sslcert and sslkey in DATABASE_URL.'],
];

/** What to do about a connection that failed. */
export function remedyFor(cause: unknown): string {
  const { code, message } = cause as NodeJS.ErrnoException;
  const [, remedy] = REMEDIES.find(([sign]) => sign.test(`${code} ${message}`)) ?? [];
  return remedy ?? 'Check that it is running and that DATABASE_URL is right.';
}
