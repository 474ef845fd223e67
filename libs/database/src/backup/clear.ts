// What has to be out of the way while a backup is loaded. Each returns the function that puts it back.
import type { Sql } from '../sql';

type Undo = () => Promise<void>;

/** Everything that stands on its own in the schemas. The rest, such as an index, goes with its table. */
const OBJECTS = `
  SELECT object.type, object.identity, acl, owner
  FROM (
    SELECT 'pg_class'::regclass AS class, oid, relnamespace AS space, relacl AS acl, relowner AS owner
      FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
    UNION ALL SELECT 'pg_proc'::regclass, oid, pronamespace, proacl, proowner FROM pg_proc
    UNION ALL SELECT 'pg_type'::regclass, oid, typnamespace, typacl, typowner FROM pg_type WHERE typtype IN ('e', 'd')
  ) found JOIN pg_namespace ON pg_namespace.oid = space, pg_identify_object(class, found.oid, 0) object
  WHERE nspname = ANY($1)`;

/** The schemas themselves stay, and rights are given again, so that services with roles of their own still run. */
export async function emptySchemas(sql: Sql, schemas: readonly string[]): Promise<Undo> {
  const grants = await sql.query<{ identity: string; statement: string }>(
    `SELECT identity, format('GRANT %s ON %s %s TO %s', privilege_type,
       CASE WHEN type LIKE '%view' THEN 'table' ELSE type END, identity, grantee::regrole) AS statement
     FROM (${OBJECTS}) objects, aclexplode(acl) WHERE grantee NOT IN (0, owner)
     UNION ALL
     SELECT identity, format('GRANT %s (%I) ON %s TO %s', privilege_type, attname, identity, grantee::regrole)
     FROM pg_attribute, aclexplode(attacl), pg_identify_object('pg_class'::regclass, attrelid, 0)
     WHERE schema = ANY($1) AND grantee <> 0 AND NOT attisdropped`,
    [schemas],
  );
  // Sequences last: most go with their tables, and cannot go before.
  const objects = () =>
    sql.query<{ type: string; identity: string }>(`${OBJECTS} ORDER BY object.type = 'sequence'`, [schemas]);
  for (const { type, identity } of await objects())
    await sql.query(`DROP ${type} IF EXISTS ${identity} CASCADE`);

  return async () => {
    const remade = new Set((await objects()).map(({ identity }) => identity));
    for (const { identity, statement } of grants) if (remade.has(identity)) await sql.query(statement);
  };
}

/** So that tables can be filled in any order. Adding the keys again checks every row. */
export async function dropForeignKeys(sql: Sql, schemas: readonly string[]): Promise<Undo> {
  const keys = await sql.query<{ table: string; name: string; definition: string }>(
    `SELECT conrelid::regclass::text AS "table", quote_ident(conname) AS name, pg_get_constraintdef(key.oid) AS definition
     FROM pg_constraint key JOIN pg_namespace space ON space.oid = connamespace
     WHERE nspname = ANY($1) AND contype = 'f' AND conparentid = 0`,
    [schemas],
  );
  for (const { table, name } of keys) await sql.query(`ALTER TABLE ${table} DROP CONSTRAINT ${name}`);
  return async () => {
    for (const { table, name, definition } of keys)
      await sql.query(`ALTER TABLE ${table} ADD CONSTRAINT ${name} ${definition}`);
  };
}
