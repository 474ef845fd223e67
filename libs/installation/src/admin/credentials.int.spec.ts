import { writeFileSync } from 'node:fs';
import { credentialsFile } from '@holdpoint/catalogue/data-folder';
import { inSession } from '@holdpoint/database';
import { wasIssued } from '@holdpoint/gate-service';
import { credentialsIn, tempFolder, testDatabase } from '@holdpoint/testing';
import { ensureDefaultWorkspace } from '../data-folder';
import { prepareCredentials } from './credentials';

test("a restore replaces tokens that its log lacks, also in a file with an editor's byte order mark", async () => {
  const [database, folder, url] = [await testDatabase(), tempFolder(), 'http://127.0.0.1:7421'];
  try {
    await ensureDefaultWorkspace(database.url, folder, url);
    writeFileSync(credentialsFile(folder), `\uFEFF${JSON.stringify({ url, adminToken: 'of another log' })}`);

    const save = await inSession(database.url, 'write', (sql) => prepareCredentials(sql, folder, false));
    expect(await save?.()).toBe(credentialsFile(folder));
    const saved = credentialsIn(folder);
    expect(saved.url).toBe(url);
    expect(await inSession(database.url, 'snapshot', (sql) => wasIssued(sql, saved.adminToken))).toBe(true);
  } finally {
    await database.drop();
  }
});
