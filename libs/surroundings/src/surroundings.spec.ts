import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { readAttachments } from '@holdpoint/client/runner';
import { tempFolder } from '@holdpoint/testing';
import { observe } from '.';

let cwd;
const environment = { PATH: process.env.PATH, HOME: tempFolder() };
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: environment,
    stdio: 'pipe',
  }).toString();
const write = (name, content) => fs.writeFileSync(join(cwd, name), content);
const link = (name, target) => fs.symlinkSync(target, join(cwd, name));
const contextOf = async (command, folder = cwd) => (await observe({ cwd: folder, command })).context;
const attached = async (command, attach?) => readAttachments((await observe({ cwd, command, attach })).files);

beforeEach(() => void (cwd = fs.realpathSync(tempFolder())));

describe('in a repository', () => {
  beforeEach(() => {
    git('init', '-b', 'feature');
    git('commit', '--allow-empty', '-m', 'First');
  });

  test('every worktree is the same project, and a folder that only points at one is not', async () => {
    const [worktree, impostor] = [fs.realpathSync(tempFolder()), fs.realpathSync(tempFolder())];
    git('worktree', 'add', '--detach', worktree);
    fs.mkdirSync(join(worktree, 'web'));
    fs.copyFileSync(join(worktree, '.git'), join(impostor, '.git'));

    expect(await contextOf('ls')).toMatchObject({ root: cwd, project: cwd, branch: 'feature' });
    expect(await contextOf('ls', join(worktree, 'web'))).toMatchObject({
      root: worktree,
      project: cwd,
      branch: undefined,
    });
    expect(await contextOf('ls', impostor)).toMatchObject({ project: impostor });
  });

  const TRACKS = 'branch.feature.remote=origin branch.feature.merge=refs/heads';
  test.each([
    ['push.default=simple', undefined],
    ['push.default=simple push.autoSetupRemote=true', 'origin/feature'],
    [`${TRACKS}/feature`, 'origin/feature'],
    [`${TRACKS}/main push.default=simple`, undefined],
    [`${TRACKS}/main push.default=upstream`, 'origin/main'],
    [`${TRACKS}/main push.default=current`, 'origin/feature'],
    [`${TRACKS}/main remote.pushDefault=fork`, 'fork/feature'],
    [`${TRACKS}/feature remote.pushDefault=origin branch.feature.pushRemote=fork`, 'fork/feature'],
    [`${TRACKS}/feature push.default=matching`, undefined],
    [`${TRACKS}/feature remote.origin.push=HEAD:main`, undefined],
    [`${TRACKS}/feature remote.origin.mirror=true`, undefined],
  ])('with %s a bare push goes to %s', async (settings, upstream) => {
    const remotes = { origin: tempFolder(), fork: tempFolder() };
    for (const [name, folder] of Object.entries(remotes)) {
      git('init', '--bare', folder);
      git('remote', 'add', name, folder);
    }
    for (const setting of settings.split(' ')) git('config', ...setting.split('='));
    expect(await contextOf('git push')).toMatchObject({ upstream });
    if (!upstream) return;
    git('push');
    expect(git('for-each-ref', '--format=%(refname:lstrip=2)', 'refs/remotes').trim()).toBe(upstream);
  });
});

test('links are followed through folders, to targets that are missing, and not for ever', async () => {
  link('out', '/srv/other/deep');
  link('chain', 'out/new.txt');
  link('loop', 'loop');
  const { links } = await contextOf('cat out/../x loop > chain; echo > /dev/stdout');
  expect(links).toEqual({
    [`${cwd}/out`]: '/srv/other/deep',
    [`${cwd}/chain`]: '/srv/other/deep/new.txt',
    [`${cwd}/loop`]: `${cwd}/loop`,
  });
});

test('content is attached only where it is safe to, and otherwise the digest says why', async () => {
  write('.env', 'A=1');
  link('innocent.sh', '.env');
  link('far.sh', '/etc/passwd');
  write('large.sh', 'a'.repeat(65_537));
  write('huge.sh', '');
  fs.truncateSync(join(cwd, 'huge.sh'), 2 ** 36);
  write('binary.sh', Buffer.from([0xff, 0x41]));
  const names = ['.env', 'innocent.sh', 'far.sh', 'large.sh', 'huge.sh', 'binary.sh', 'gone.sh'];
  const attachments = await attached(names.map((name) => `sh ${name}`).join('; '));
  expect(attachments.map(({ content, omitted }) => content ?? omitted)).toEqual(
    'credential credential outside too_large too_large binary missing'.split(' '),
  );
  expect(await attached('true', ['far.sh', '.env'])).toMatchObject([
    { content: expect.stringContaining('root') },
    { omitted: 'credential' },
  ]);
});

test('a folder stands for the manifests that the command would take from it', async () => {
  fs.mkdirSync(join(cwd, 'deploy/more'), { recursive: true });
  for (const name of ['a.yaml', 'README.md', 'more/b.yaml']) write(`deploy/${name}`, 'kind: Pod');
  const paths = async (command) => (await attached(command)).map(({ path }) => path);
  expect(await paths('kubectl apply -f deploy')).toEqual(['deploy/a.yaml']);
  expect(await paths('kubectl apply -R -f deploy')).toEqual(['deploy/a.yaml', 'deploy/more/b.yaml']);
});
