import fc from 'fast-check';
import { describeEffects, Inspection, LIMITS } from '@holdpoint/contracts';
import { filesToAttach, pathsNamed } from './files';
import { inspectCall } from './index';

const context = { cwd: '/home/dev/shop', home: '/home/dev', branch: 'feature', upstream: 'origin/feature' };
const inspect = (command, more = {}) =>
  inspectCall({ kind: 'tool', name: 'Bash', args: { command }, context, ...more }, []);
const wordsFor = (...call) => describeEffects(inspect(...call).effects);

it.each([
  [
    'npm test && git push',
    "runs this project's tests, builds, linters and formatters; pushes feature to origin",
  ],
  ['cp a ~/notes/b.md', 'reads in this project; writes anywhere in ~/notes'],
  ['curl -d @a https://user:pw@Example.com/x', 'sends data to example.com; reads in this project'],
  ['aws --profile prod s3 ls', 'reads from AWS (prod)'],
  ['brew install jq', 'installs or removes jq with brew on this machine'],
  ['python scripts/report.py', 'runs scripts/report.py, whatever it holds, with any arguments'],
  ['python -c 1', 'runs inline code'],
])('%s: %s', (command, words) => expect(wordsFor(command)).toBe(words));

it('judges a path by where its link leads', () => {
  const linked = { context: { ...context, links: { '/home/dev/shop/docs': '/srv/site/docs' } } };
  expect(wordsFor('touch docs/a.md', linked)).toBe('writes anywhere in /srv/site/docs');
  expect(wordsFor('touch docs/../a.md', linked)).toBe('writes anywhere in /srv/site');
});

it('ends a long list of effects with one that no grant covers', () => {
  const { effects } = inspect(Array.from({ length: 99 }, (_, index) => `tool${index}`).join(';'));
  expect(effects).toHaveLength(LIMITS.effects);
  expect(effects.at(-1)).toMatchObject({ kind: 'unknown', grantable: 'never' });
});

it('names valid effects for any words, and an unknown one stays whatever stands before it', () => {
  const word = fc.constantFrom(
    ...'cd cp git push npm run curl ssh docker exec sudo uv python -m -C -o .. / ~ $x * a && || | > ( ) " test'.split(
      ' ',
    ),
  );
  const property = fc.property(fc.array(word, { maxLength: 12 }), (words) => {
    const command = words.join(' ');
    const { effects, findings } = Inspection.parse(inspect(`${command}\npython -c 1`));
    expect(findings.some(({ family }) => family === 'uninspectable')).toBe(false);
    expect(effects.some(({ kind }) => kind === 'unknown')).toBe(true);
    expect([...filesToAttach(command), ...pathsNamed(command)]).not.toContain('');
  });
  fc.assert(property, { seed: 7420, numRuns: 1000 });
});

describe('attachments', () => {
  it.each([
    ['job.sh', 'git push --force', ['git_history']],
    ['job', '#!/usr/bin/env python3\nshutil.rmtree("/srv/data")', ['deletion']],
    ['fix.sql', 'DROP TABLE orders;', ['data_loss']],
    ['pod.yaml', 'securityContext:\n  privileged: true', ['permissions']],
    ['job.sh', '# git push --force\nls', []],
  ])('%s holding %j is searched for danger', (path, content, families) => {
    const { findings } = inspect('true', { attachments: [{ path, digest: '', content }] });
    expect(findings.map(({ family }) => family)).toEqual(families);
  });

  it('does not hide a push or a merge in a script that is named like a check', () => {
    const attachments = [
      { path: 'test.sh', digest: '', content: 'rm $LOG\ngit push origin main\ngh pr merge 1' },
    ];
    expect(wordsFor('sh test.sh', { attachments })).toBe(
      "runs this project's tests, builds, linters and formatters; pushes main to origin; makes changes on GitHub",
    );
  });

  it.each([
    ['sh job.sh a.txt > out.log', ['job.sh']],
    [['bash', '-lc', 'cd ops && sudo ./up.sh'], ['ops/up.sh']],
    ['uv run python3 -u tools/a.py', ['tools/a.py']],
    ['psql -f a.sql; mysql shop < b.sql', ['a.sql', 'b.sql']],
    ['kubectl apply --filename=k8s/web.yaml', ['k8s/web.yaml']],
    ['terraform -chdir=infra apply -auto-approve tfplan', ['infra/tfplan']],
    ['cat job.sh; python -m pytest a.py; kubectl logs -f web; node -e 1', []],
  ])('%j runs %j', (command, files) => expect(filesToAttach(command)).toEqual(files));
});
