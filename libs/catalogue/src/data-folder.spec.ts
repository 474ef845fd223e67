import { homedir } from 'node:os';
import { defaultDataFolder } from './data-folder';

afterEach(() => jest.restoreAllMocks());

test.each([
  [0, '/var/lib/holdpoint'],
  [1000, `${homedir()}/.holdpoint`],
])('the default data folder of user %d is %s', (uid, folder) => {
  jest.spyOn(process, 'getuid').mockReturnValue(uid);
  expect(defaultDataFolder()).toBe(folder);
});
