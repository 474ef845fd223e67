import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { startGateService } from '../gate-service.fixture';

let stack;

describe('the http module', () => {
  beforeAll(async () => {
    stack = await startGateService();
  });
  afterAll(() => stack?.stop());

  describe("a stranger's body", () => {
    it.each([
      ['POST', 401],
      ['OPTIONS', 404],
      ['QUERY', 404],
    ])('is not waited for in a %s', async (method, status) => {
      const headers = { 'content-type': 'application/json', 'content-length': 1000 };
      const unfinished = httpRequest(`${stack.url}/v1/gates`, { method, headers }).on(
        'error',
        () => undefined,
      );
      unfinished.write('{');

      const [response] = await once(unfinished, 'response');

      unfinished.destroy();
      expect(response.statusCode).toBe(status);
    });
  });
});
