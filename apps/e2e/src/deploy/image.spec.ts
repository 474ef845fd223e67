import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { satisfies } from 'semver';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

it("the image's Node meets the engines of every package that the lock file names", () => {
  const [, version] = /^ARG NODE_IMAGE=node:(\d+\.\d+\.\d+)-/m.exec(read('deploy/Dockerfile'));
  const ranges = Object.entries(JSON.parse(read('package-lock.json')).packages)
    .map(([path, { engines }]) => [path, engines?.node])
    .filter(([, range]) => range);

  expect(ranges.length).toBeGreaterThan(100);
  expect(ranges.filter(([, range]) => !satisfies(version, range))).toEqual([]);
});
