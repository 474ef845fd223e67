import { sql } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack;

describe('the store module', () => {
  beforeAll(async () => {
    stack = await startGateService();
  });
  afterAll(() => stack?.stop());

  describe('the log', () => {
    it.each(["UPDATE gate.events SET body = ''", 'DELETE FROM gate.events', 'TRUNCATE gate.events'])(
      'refuses %s',
      (statement) => expect(sql(stack, statement)).rejects.toThrow('append-only'),
    );
  });
});
