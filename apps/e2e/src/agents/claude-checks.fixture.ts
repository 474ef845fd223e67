import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { marking, PATIENCE } from './desk.fixture';
import { claudeCode } from './programs.fixture';
import { eventually } from '@holdpoint/testing';

const { shell } = claudeCode;
export const search = (name) => ({ name: 'ToolSearch', input: { query: `select:${name}` } });
export const write = (file_path, content = 'x') => ({ name: 'Write', input: { file_path, content } });

/** What its user has told Claude Code itself. These need no terminal. */
export function ownChecksSuite(officeOf) {
  test.concurrent("only a person's approval widens dontAsk", async () => {
    const desk = officeOf().desk(claudeCode);
    await desk.setUp();
    const steps = [[write(join(desk.project, 'new.txt'))], [shell(marking('approved'))]];
    const run = desk.start(steps, ['--permission-mode', 'dontAsk']);
    await officeOf().admin.decideGate((await desk.pending('approved', run)).id, { verdict: 'approve' });
    await run.done;
    expect([existsSync(join(desk.project, 'new.txt')), desk.timesRun('approved')]).toEqual([false, 1]);
  });

  test.concurrent(
    'added folders, memory, bookkeeping, its own deny rules and taken-over allow rules ping nobody',
    async () => {
      const desk = officeOf().desk(claudeCode);
      const [library, config] = [join(desk.home, 'work', 'lib'), join(desk.home, '.claude')];
      const memory = join(config, 'projects', desk.project.replace(/[^a-z0-9]/gi, '-'), 'memory');
      mkdirSync(library);
      desk.write(join(config, 'settings.json'), {
        permissions: { allow: ['Bash(git init:*)', 'Bash(python:*)'], deny: ['Bash(rm -rf:*)'] },
      });
      expect(await desk.setUp('--take-rules')).toMatch(
        /git init.*can be taken over\n.*python.*stays[^]*Took over 1 rule/,
      );

      const steps = [
        [search('CronList')],
        [{ name: 'CronList', input: {} }],
        [write(join(library, 'a.txt'))],
        [write(join(memory, 'MEMORY.md'))],
        [shell('git init -q')],
        [shell('ls && rm -rf .git')],
      ];
      const run = desk.start(steps, ['--add-dir', library]);
      await eventually(async () => expect(await desk.gates()).toHaveLength(steps.length), PATIENCE);
      await run.done;
      const gates = (await desk.gates()).reverse();
      expect(gates.map(({ ruling }) => ruling.outcome)).toEqual([...Array(5).fill('allow'), 'deny']);
      expect([readdirSync(library), readdirSync(memory), readdirSync(desk.project)]).toEqual([
        ['a.txt'],
        ['MEMORY.md'],
        ['.git'],
      ]);
    },
  );
}
