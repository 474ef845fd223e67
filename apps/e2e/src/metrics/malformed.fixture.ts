import { sql } from '../servers.fixture';

/** Appends an event whose `dueAt` timeout-service cannot read. Resolves to its position. */
export async function appendMalformedEvent(
  stack: { databaseUrl: string },
  workspace = 'default',
): Promise<number> {
  const type = 'holdpoint.gate.postponed.v1';
  const event = {
    specversion: '1.0',
    id: 'malformed',
    source: `urn:holdpoint:${workspace}`,
    type,
    subject: 'a'.repeat(26),
    time: new Date().toISOString(),
    datacontenttype: 'application/json',
    workspace,
    position: 'POSITION',
    streamversion: 1,
    traceparent: '',
    data: { dueAt: 'when the moon is full' },
  };
  const [row] = await sql<{ position: string }>(
    stack,
    `WITH head AS (UPDATE gate.workspaces SET position = position + 1 WHERE name = $1 RETURNING position)
     INSERT INTO gate.events (workspace, position, stream, version, type, body)
     SELECT $1, position, 'malformed-' || position, 1, $2, replace($3, 'POSITION', position::text) FROM head
     RETURNING position`,
    [workspace, type, JSON.stringify(event)],
  );
  return Number(row!.position);
}
