// Gives the services their roles and passwords, in one transaction. It connects as the migration does, so the two read
// one URL alike and trust the same authorities, and no secret is an argument.
const { readFileSync } = require('node:fs');
const { Client } = require('pg');

const { DATABASE_URL_FILE, PASSWORDS_FILE, ROLES_SQL } = process.env;

async function makeRoles() {
  const client = new Client({
    connectionString: readFileSync(DATABASE_URL_FILE, 'utf8').trim(),
    connectionTimeoutMillis: 30_000,
  });
  await client.connect();
  await client.query([ROLES_SQL, readFileSync(PASSWORDS_FILE, 'utf8')].join('\n'));
  await client.end();
}

makeRoles().catch((error) => {
  console.error('Cannot make the roles, and none was changed:', error.message || error.code);
  process.exit(1);
});
