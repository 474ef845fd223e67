import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf, run } from './run';

/** The C library must match the system's loader. The others serve only JIT and scripts, which are not used. */
const UNWANTED_LIBRARY = /^lib(c6|c-|llvm|z3|perl)|-perl$/;

/**
 * Unpacks a system package into `root`, with the libraries that this machine lacks. apt works on package
 * lists of its own in `scratch`, so this needs no root and changes nothing on the system.
 */
export async function unpackSystemPackage(name: string, root: string, scratch: string): Promise<void> {
  const config = await privateAptConfig(scratch);
  const apt = (program: string, ...args: string[]) =>
    run(program, ['-c', config, ...args], { cwd: scratch, env: { ...process.env, LC_ALL: 'C' } });

  await apt('apt-get', 'update').catch((error: unknown) => {
    // One broken third-party source fails the update, though the lists that matter have arrived.
    if (entriesOf(join(scratch, 'lists'), /_Packages/).length === 0) throw error;
  });
  // `postgresql` is an empty package that points at the release's own version.
  const versioned = new RegExp(`Depends: (${name}-\\d+)$`, 'm').exec(await apt('apt-cache', 'depends', name));
  const server = versioned?.[1] ?? name;
  const plan = await apt('apt-get', 'install', '--simulate', '--no-install-recommends', server);
  const libraries = (plan.match(/(?<=^Inst )lib\S+/gm) ?? []).filter((each) => !UNWANTED_LIBRARY.test(each));
  await apt('apt-get', 'download', server, ...libraries);
  for (const archive of entriesOf(scratch, /\.deb$/)) await run('dpkg', ['-x', archive, root]);
}

async function privateAptConfig(scratch: string): Promise<string> {
  await mkdir(join(scratch, 'lists/partial'), { recursive: true });
  await mkdir(join(scratch, 'cache/archives/partial'), { recursive: true });
  const path = join(scratch, 'apt.conf');
  const lines = [
    `Dir::State::Lists "${join(scratch, 'lists')}";`,
    `Dir::Cache "${join(scratch, 'cache')}";`,
    'Dir::Cache::pkgcache "pkgcache.bin";',
    'Debug::NoLocking "true";',
    'Acquire::Languages "none";',
    'Acquire::Retries "2";',
    // The system's hooks tidy and index the system's folders.
    '#clear APT::Update::Pre-Invoke;',
    '#clear APT::Update::Post-Invoke;',
    '#clear APT::Update::Post-Invoke-Success;',
  ];
  await writeFile(path, `${lines.join('\n')}\n`);
  return path;
}

/** Where the libraries of the packages unpacked into `root` are. */
export const libraryFolders = (root: string) =>
  ['usr/lib', 'lib'].flatMap((parent) => entriesOf(join(root, parent), /-linux-/));
