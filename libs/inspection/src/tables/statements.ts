// Database clients and their languages. Every quantifier is bounded.
import type { Danger } from '../findings';
import { byName } from '../text';

export type Language = 'sql' | 'redis' | 'code';

interface StatementDanger extends Danger {
  pattern: RegExp;
  unless?: RegExp;
}

export const DATABASE_CLIENTS = byName<Language>({
  [`psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd sqlplus usql isql cqlsh clickhouse
    clickhouse-client cockroach snowsql snow bq trino presto beeline hive spark-sql influx cypher-shell turso
    wrangler pscale prisma supabase ysqlsh`]: 'sql',
  'redis-cli nc ncat telnet': 'redis',
  'mongo mongosh rails manage.py artisan': 'code',
});

const FILTERED = /\bwhere (?!(?:1 ?= ?1|true|1) ?$)/;

/** Tested on each statement: in lower case, with single spaces, no comments and empty strings. */
export const SQL_DANGERS: StatementDanger[] = [
  {
    family: 'data_loss',
    reason: 'Drops part of a database, with the data in it.',
    pattern:
      /\bdrop (?:table|database|schema|keyspace|column|index|view|materialized|owned|user|role|type|function|trigger|sequence|extension|partition|measurement|series|constraint)\b|\balter table \S{1,200} drop\b/,
  },
  { family: 'data_loss', reason: 'Empties a database table.', pattern: /\btruncate [\w"`[]/ },
  {
    family: 'data_loss',
    reason: 'Deletes every row of a table.',
    pattern: /\bdelete from\b|^ ?delete [\w.]{1,200} ?$|\bmatch \(\w{1,40}\) detach delete\b/,
    unless: FILTERED,
  },
  {
    family: 'data_loss',
    reason: 'Overwrites every row of a table.',
    pattern: /^ ?update \S{1,200} set\b/,
    unless: FILTERED,
  },
  {
    family: 'permissions',
    reason: 'Changes who may do what in a database.',
    pattern: /^ ?(?:(?:grant|revoke) \w|alter (?:user|role) |create (?:user|role) .{1,200}\bsuperuser\b)/,
  },
  {
    family: 'credentials',
    reason: "Reads a database's password hashes.",
    pattern: /\bfrom (?:pg_shadow|pg_authid)\b/,
  },
];

const FLUSH = { family: 'data_loss', reason: 'Erases everything in a data store.' } as const;

export const STATEMENT_DANGERS: Record<Exclude<Language, 'sql'>, StatementDanger[]> = {
  redis: [
    { ...FLUSH, pattern: /\b(?:flush_?all|flushdb|cluster reset)\b|^(?:del|unlink) (?:…|\$\()/i },
    {
      family: 'infrastructure',
      reason: 'Stops or repoints a data store.',
      pattern: /^(?:shutdown|replicaof|slaveof)\b/im,
    },
    {
      family: 'permissions',
      reason: 'Changes who may use a data store.',
      pattern: /\b(?:acl (?:set|del)user|set requirepass)\b/i,
    },
  ],
  code: [
    {
      ...FLUSH,
      pattern:
        /\.(?:dropDatabase|drop_database|drop_collection|drop_all|flushall|flushdb)\(|\.drop\(\s{0,9}\)/i,
    },
    {
      family: 'data_loss',
      reason: 'Deletes every record of a collection or table.',
      pattern:
        /\.(?:deleteMany|delete_many|remove)\(\s{0,9}\{\s{0,9}\}\s{0,9}\)|\.deleteMany\(\)|\.all\(\)\.delete\(|\b[A-Z]\w{0,60}\.(?:all\.)?(?:delete_all|destroy_all)\b|::truncate\(/,
    },
  ],
};

/** Tested on an attached manifest or plan. */
export const MANIFEST_DANGERS: StatementDanger[] = [
  {
    family: 'permissions',
    reason: 'Gives a container full control of its host.',
    pattern: /\b(?:privileged|hostPID)"?: {0,9}true\b|\/var\/run\/docker\.sock/,
  },
  {
    family: 'permissions',
    reason: 'Changes who may do what in a cloud account or cluster.',
    pattern: /\bkind"?: {0,9}"?(?:Cluster)?RoleBinding\b|\bAdministratorAccess\b/,
  },
  {
    family: 'infrastructure',
    reason: 'Deletes or stops cloud resources.',
    pattern: /"actions": ?\[\s{0,40}(?:"create",\s{0,40})?"delete"|\bstate: {0,9}absent\b/,
  },
];
