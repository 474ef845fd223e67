import { Database } from '@holdpoint/database';
import { Relay } from '@holdpoint/event-log';
import { Changes } from '../changes';
import { startGateService } from '../gate-service.fixture';
import { Leases } from '../gates/leases';
import { ParkedController } from '../parked/parked.controller';
import { RunnerSubjects } from '../runners/runner-subjects';

describe('among the modules', () => {
  const calls = [];
  const note = ({ name, prototype }, method) => {
    const original = prototype[method];
    jest.spyOn(prototype, method).mockImplementation(function (...args) {
      calls.push(name);
      return original.apply(this, args);
    });
  };
  afterEach(() => jest.restoreAllMocks());

  test('the log is checked before any command is taken, waits end first, and the database closes last', async () => {
    note(Relay, 'start');
    for (const taker of [Leases, RunnerSubjects]) note(taker, 'onModuleInit');
    const stack = await startGateService();
    const started = calls.splice(0);

    for (const slow of [Leases, ParkedController]) note(slow, 'onModuleDestroy');
    note(Changes, 'endWaits');
    note(Relay, 'stop');
    note(Database, 'close');
    await stack.stop();

    expect(started).toEqual(['Relay', 'Leases', 'RunnerSubjects']);
    expect(calls[0]).toBe('Changes');
    expect(calls.slice(3, 5)).toEqual(['Relay', 'Database']);
  });
});
