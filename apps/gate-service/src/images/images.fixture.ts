import { request } from '@holdpoint/testing/api';
import { sql } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin;

const send = (method, path, headers, body?) =>
  fetch(stack.url + path, { method, headers, body: body && JSON.stringify(body) });

const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;

describe('the images module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
  });
  afterAll(() => stack?.stop());

  describe('a screenshot', () => {
    const PNG = Buffer.from(
      'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
      'base64',
    );
    const upload = (agent, bytes, type = 'image/png') => agent.uploadImage(new Blob([bytes], { type }));
    const showing = (agent, after) =>
      agent.openGate(request({ ask: { kind: 'visual', captures: [{ label: 'Login', after }] } }));

    test('is known by its content, and may be larger than a JSON body but not past its own limit', async () => {
      const agent = await admin.newAgent();
      const padded = (size) => Buffer.concat([PNG], size);
      expect(await upload(agent, padded(8 * 2 ** 20), 'image/jpeg')).toMatchObject({ type: 'image/png' });
      for (const bytes of [Buffer.from('<svg onload="x()"/>'), PNG.subarray(0, 40), Buffer.alloc(0)]) {
        await expect(upload(agent, bytes)).rejects.toMatchObject({ code: 'invalid_request' });
      }
      await expect(upload(agent, padded(8 * 2 ** 20 + 1))).rejects.toMatchObject({ code: 'too_large' });
    });

    test('is served by its signed link, and by no altered one', async () => {
      const agent = await admin.newAgent();
      const [image, other] = [await upload(agent, PNG), await upload(agent, PNG)];
      const [{ path }] = (await admin.listGateImages((await showing(agent, image.id)).id)).items;
      const response = await send('GET', path, {});
      expect(response.headers.get('content-type')).toBe('image/png');
      expect(Buffer.from(await response.arrayBuffer()).equals(PNG)).toBe(true);
      for (const altered of [path.replace(image.id, other.id), path.replace('expires=', 'expires=9')]) {
        expect(await statusOf('GET', altered, {})).toBe(403);
      }
    });

    test("is not revealed by another agent's gate, and is kept only while a gate names it", async () => {
      const [agent, stranger] = [await admin.newAgent(), await admin.newAgent()];
      const [named, unnamed] = [await upload(agent, PNG), await upload(agent, PNG)];
      expect((await stranger.listGateImages((await showing(stranger, unnamed.id)).id)).items).toEqual([]);
      await showing(agent, named.id);
      await sql(stack, `UPDATE gate.images SET keep_until = keep_until - interval '2 days'`);
      await upload(stranger, PNG);
      expect(await sql(stack, 'SELECT id FROM gate.images WHERE agent = $1', [agent.name])).toEqual([
        { id: named.id },
      ]);
    });
  });
});
