// Programs that take a secret by a short option or by position. Long options are known by their names alone.

export interface Program {
  /** A word that must come first, such as `login`. */
  after?: RegExp;
  /** Options whose value, attached or in the next word, is the secret. */
  options?: readonly string[];
  /** The value counts only when attached: `mysql -p shop` names a database. */
  attachedOnly?: boolean;
  /** Options whose value is a user, one of `:%,`, and the secret. */
  pairs?: readonly string[];
  /** Which word after `after` is the secret, not counting options. -1 is the last. */
  position?: number;
  /** Matches the start of any word whose rest, up to an `@`, is the secret. */
  prefix?: RegExp;
  /** Every `name=value` is an entry of a secret. */
  entries?: boolean;
  /** What follows the secret is another program's command line. */
  wraps?: boolean;
}

// prettier-ignore
const TABLE: readonly (readonly [names: string, Program])[] = [
  // Databases and brokers
  ['mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh mysqlbinlog mariadb mariadb-dump mariadb-admin', { options: ['-p'], attachedOnly: true }],
  ['mysqladmin mariadb-admin', { after: /^password$/, position: 1 }],
  ['mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell couchbase-cli cbq beeline mycli', { options: ['-p'] }],
  ['redis-cli valkey-cli keydb-cli redis-benchmark', { options: ['-a'] }],
  ['redis-cli valkey-cli', { after: /^auth$/i, position: -1 }],
  ['sqlcmd bcp osql isql tsql mssql-cli mosquitto_pub mosquitto_sub ipmitool', { options: ['-P'] }],
  ['sqlplus expdp impdp rman sqlldr', { prefix: /^(?:userid=)?\w{1,64}\/(?=[^/]{1,200}$|[^/@]{1,128}@)/ }],
  ['influx', { options: ['-t', '-p'] }],
  ['rabbitmqctl', { after: /^(?:add_user|change_password|authenticate_user)$/, position: 2 }],
  ['rabbitmqadmin', { options: ['-p'] }],
  ['etcdctl', { pairs: ['--user'] }],
  ['neo4j-admin', { after: /^set-initial-password$/, position: 1 }],

  // Networks and directories
  ['curl', { pairs: ['-u', '-U', '--user', '--proxy-user', '-E', '--cert'] }],
  ['http https xh', { pairs: ['-a', '--auth'] }],
  ['ab', { pairs: ['-A', '-P'] }],
  ['lftp', { pairs: ['-u'] }],
  ['sshpass', { options: ['-p'], wraps: true }],
  ['plink pscp psftp putty', { options: ['-pw'] }],
  ['ncftp ncftpput ncftpget rdesktop psexec evil-winrm', { options: ['-p'] }],
  ['xfreerdp cmdkey', { prefix: /^\/(?:p|pass):/ }],
  ['smbclient rpcclient smbget', { pairs: ['-U', '--user'] }],
  ['ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami', { options: ['-w'] }],
  ['ldappasswd slappasswd', { options: ['-w', '-s', '-a'] }],
  ['snmpwalk snmpget snmpset snmpbulkwalk', { options: ['-c', '-A', '-X'] }],
  ['wpa_passphrase', { position: 2 }],
  ['ngrok', { after: /^(?:add-)?authtoken$/, position: 1 }],
  ['swaks', { options: ['-ap'] }],

  // Registries, clouds and secret stores
  ['docker podman buildah skopeo nerdctl helm oras crane az oc cf fly argocd', { after: /^login$/, options: ['-p'] }],
  ['skopeo podman buildah', { pairs: ['--creds', '--src-creds', '--dest-creds'] }],
  ['twine poetry uv', { after: /^(?:upload|publish)$/, options: ['-p'] }],
  ['poetry', { after: /^http-basic\./, position: 2 }],
  ['composer', { after: /^(?:http-basic|github-oauth|gitlab-token|bearer)\./, position: -1 }],
  ['nuget dotnet gem', { after: /^push$/, options: ['-k'] }],
  ['nuget', { after: /^setapikey$/i, position: 1 }],
  ['cargo vault bao pulumi', { after: /^(?:login|unseal)$/, position: 1 }],
  ['vault bao', { after: /^(?:put|patch|write)$/, entries: true }],
  ['kubectl oc fly flyctl supabase dotnet doppler', { after: /^(?:user-)?secrets?$/, entries: true }],
  ['snyk', { after: /^auth$/, position: 1 }],
  ['doctl vercel flyctl codecov', { options: ['-t'] }],
  ['gh glab', { after: /^secret$/, options: ['-b', '--body'] }],
  ['az', { after: /^secret$/, options: ['--value'] }],
  ['aws', { after: /^put-parameter$/, options: ['--value'] }],
  ['pulumi', { after: /^--secret$/, position: 2 }],
  ['mc', { after: /^alias$/, position: 5 }],
  ['security', { after: /^(?:add-\w{1,12}-password|\w{1,8}-keychain|import)$/, options: ['-w', '-p', '-P'] }],

  // Archives, keys and accounts
  ['zip unzip', { options: ['-P'] }],
  ['7z 7za 7zz rar unrar', { options: ['-p', '-hp'], attachedOnly: true }],
  ['openssl', { options: ['-k', '-K', '-hmac'], prefix: /^pass:/ }],
  ['openssl', { after: /^passwd$/, position: -1 }],
  ['ssh-keygen', { options: ['-N', '-P'] }],
  ['htpasswd', { after: /^-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}$/, position: -1 }],
  ['mosquitto_passwd', { after: /^-b$/, position: -1 }],
  ['useradd usermod', { options: ['-p'] }],
  ['net', { after: /^user$/, position: 2 }],
  ['signtool', { options: ['/p'] }],
];

export const PROGRAMS = new Map<string, Program[]>();
for (const [names, program] of TABLE) {
  for (const name of names.split(' ')) PROGRAMS.set(name, [...(PROGRAMS.get(name) ?? []), program]);
}
