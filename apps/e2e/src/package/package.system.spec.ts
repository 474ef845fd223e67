import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join } from 'node:path';
import { eventually, ROOT, tempFolder } from '@holdpoint/testing';
import { Admin, APPROVE } from '../api.fixture';
import { gitUrlOfCheckout, Installation, newProject, npmInstall, run } from './installed.fixture';

jest.setTimeout(900_000);

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const filesIn = (folder) => readdirSync(folder, { recursive: true });

async function pack(...command) {
  const folder = tempFolder();
  await run(ROOT, [...command, folder]);
  return join(folder, readdirSync(folder)[0]);
}

/** Approves the next gate while `work` runs, and gives its result. */
async function approving(installation, work) {
  const admin = new Admin(installation.credentials);
  const approve = async () => {
    const { items } = await admin.listGates({ status: 'pending' });
    await admin.decideGate(items[0].id, APPROVE);
  };
  return (await Promise.all([work, eventually(approve, { timeoutMs: 60_000 })]))[0];
}

async function expectToWork(installation) {
  const { url } = installation.credentials;
  const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
  const script = await fetch(url + /<script[^>]* src="([^"]+)"/.exec(page)[1]);
  expect([script.status, script.headers.get('content-type')]).toEqual([
    200,
    expect.stringMatching(/javascript/),
  ]);

  const printed = await approving(
    installation,
    installation.run('run', '--', 'sh', '-c', 'echo done > proof'),
  );
  expect(printed + readFileSync(join(installation.folder, 'proof'), 'utf8')).toBe('done\n');
}

describe('installed globally from the tarball', () => {
  let prefix, home, installation, banner;

  beforeAll(async () => {
    prefix = tempFolder();
    home = join(prefix, 'lib/node_modules/holdpoint');
    await npmInstall(prefix, '--global', '--prefix', prefix, await pack('npm', 'pack', '--pack-destination'));
    installation = new Installation(join(prefix, 'bin/holdpoint'));
    banner = await installation.up();
  });
  afterAll(() => installation?.stop());

  it('holds nothing that is for development', () => {
    const own = filesIn(home).filter((file) => !file.startsWith('node_modules'));
    expect(own).toContain('dist/apps/notifier-slack/src/index.js');
    expect(
      own.filter((file) => /\/(testing|e2e|bench|faults|reference)\b|\.(spec|fixture|map|ts)\b/.test(file)),
    ).toEqual([]);
    expect(readdirSync(home).filter((name) => name !== 'node_modules')).toEqual([
      'LICENSE',
      'README.md',
      'bin',
      'dist',
      'package.json',
    ]);
    expect(
      ['jest', 'nx', 'vite', 'react', '@swc'].filter((name) => existsSync(join(home, 'node_modules', name))),
    ).toEqual([]);
  });

  it('has every file and declares every package that its code requires, however late', () => {
    const declared = [...Object.keys(manifestOf(home).dependencies), ...builtinModules];
    const required = filesIn(join(home, 'dist'))
      .filter((file) => /^(apps|libs)\/.*\.js$/.test(file))
      .flatMap((file) => {
        const text = readFileSync(join(home, 'dist', file), 'utf8');
        return [...text.matchAll(/\brequire\(["']([^"']+)["']\)/g)].map(([, name]) => ({ file, name }));
      });
    const isThere = ({ file, name }) =>
      name.startsWith('.')
        ? ['', '.js'].some((end) => existsSync(join(home, 'dist', dirname(file), name + end)))
        : name.startsWith('node:') || declared.some((each) => `${name}/`.startsWith(`${each}/`));

    expect(required.length).toBeGreaterThan(1000);
    expect(required.filter((each) => !isThere(each))).toEqual([]);
  });

  it('serves the web app and completes an approval', () => expectToWork(installation));

  it('names a folder for the PATH that has the command', async () => {
    const [step] = /export PATH=.*/.exec(banner);
    expect(await run(prefix, ['sh', '-c', `${step}; holdpoint --version`])).toBe(
      `${manifestOf(ROOT).version}\n`,
    );
  });

  it('sets up Claude Code with hooks that work', async () => {
    await installation.run('setup', 'claude-code');
    const settings = readFileSync(join(installation.env.CLAUDE_CONFIG_DIR, 'settings.json'), 'utf8');
    expect(settings).toContain(join(home, 'bin/holdpoint.js'));
    await expect(installation.run('doctor')).resolves.toMatch(/hook/i);
  });

  describe('the client, packed on its own', () => {
    const USE = `new Holdpoint().guard({ kind: 'tool', name: 'pay', args: { cents: 5 } }, ({ args }) => args.cents * 2)`;
    const TYPED = `
      import { type Gate, Holdpoint } from '@holdpoint/client';
      export const paid: Promise<number> = ${USE};
      export const read: Promise<Gate> = new Holdpoint().getGate('id');
      // @ts-expect-error There is no such status.
      export const status: Gate['status'] = 'maybe';`;
    const entries = Object.keys(manifestOf(join(ROOT, 'libs/client')).exports).map((at) =>
      join('@holdpoint/client', at),
    );
    const tsc = (...args) =>
      run(user, [
        process.execPath,
        join(ROOT, 'node_modules/typescript/bin/tsc'),
        '--noEmit',
        '--strict',
        '--noUncheckedIndexedAccess',
        '--skipDefaultLibCheck',
        '--module',
        'node16',
        ...args,
      ]);
    let user;

    beforeAll(async () => {
      user = newProject({
        'use.mjs': `import { Holdpoint } from '@holdpoint/client';
          ${entries.map((entry) => `import '${entry}';`).join('')}
          console.log(await ${USE});`,
        'use.cjs': `const { Holdpoint } = require('@holdpoint/client');
          ${entries.map((entry) => `require('${entry}');`).join('')}
          ${USE}.then(console.log);`,
        'typed.mts': TYPED,
        'typed.cts': TYPED,
      });
      await npmInstall(user, await pack('npm', 'run', 'pack:client', '--'));
    });

    it('brings a README, a licence and three dependencies', () => {
      const { packages } = JSON.parse(readFileSync(join(user, 'package-lock.json'), 'utf8'));
      expect(Object.keys(packages).filter(Boolean)).toEqual(
        ['@holdpoint/client', 'eventsource-parser', 'unbash', 'zod'].map((name) => `node_modules/${name}`),
      );
      expect(readdirSync(join(user, 'node_modules/@holdpoint/client'))).toEqual(
        expect.arrayContaining(['LICENSE', 'README.md']),
      );
    });

    it.each(['use.mjs', 'use.cjs'])('loads every entry point and guards a call in %s', async (file) => {
      const { url, agentToken } = installation.credentials;
      const command = [process.execPath, '--no-experimental-require-module', file];
      const work = run(user, command, { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: agentToken });
      expect(await approving(installation, work)).toBe('10\n');
    });

    it('type-checks in both module systems, its own declarations included', async () => {
      expect(await tsc('typed.mts', 'typed.cts')).toBe('');
    });

    it("keeps the frameworks' types through each adapter", async () => {
      for (const name of ['ai', 'langchain', '@langchain/core', '@openai/agents', '@types/node']) {
        mkdirSync(dirname(join(user, 'node_modules', name)), { recursive: true });
        symlinkSync(join(ROOT, 'node_modules', name), join(user, 'node_modules', name));
      }
      const uses = readFileSync(join(ROOT, 'apps/e2e/src/adapters/types.test-d.ts'), 'utf8');
      writeFileSync(
        join(user, 'adapters.mts'),
        `${uses}\nexport { gateClaudeAgent } from '@holdpoint/client/claude-agent-sdk';`,
      );
      expect(await tsc('--skipLibCheck', '--types', 'node', 'adapters.mts')).toBe('');
    });
  });

  it('runs the demo', async () => {
    await installation.start(['demo'], /\S/);
    const admin = new Admin(installation.credentials);
    await eventually(async () => {
      const { items } = await admin.listGates({ status: 'pending' });
      expect(items.map(({ ask }) => ask.kind)).toContain('visual');
    });
  });
});

describe('installed from a git URL', () => {
  let url, installation;

  beforeAll(async () => (url = await gitUrlOfCheckout()));
  afterAll(() => installation?.stop());

  it('says what to do instead of a global install, which npm would leave as a dead link', async () => {
    const prefix = tempFolder();
    await expect(npmInstall(prefix, '--global', '--prefix', prefix, url)).rejects.toThrow(
      'npm pack git+URL && npm install -g',
    );
  });

  it('serves the web app and completes an approval', async () => {
    const project = newProject();
    await npmInstall(project, url);
    installation = new Installation(join(project, 'node_modules/.bin/holdpoint'));
    await installation.up();
    await expectToWork(installation);
  });
});
