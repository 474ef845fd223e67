// A machine to install on: a throwaway layer over this one's root, in namespaces that end with the test.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { natsBinary } from '@holdpoint/launcher';
import { ROOT, tempFolder } from '@holdpoint/testing';

const BOOT = `set -e
mount -t tmpfs none "$1"; cd "$1"; mkdir upper work root
mount -t overlay none -o lowerdir=/,upperdir=upper,workdir=work root
mount -t proc none root/proc; mount --rbind /dev root/dev
for each in dev/shm run tmp home root usr/local/bin opt; do mount -t tmpfs -o mode=755 none root/$each; done
chmod 1777 root/tmp root/dev/shm
mkdir root/opt/holdpoint root/opt/node
# Only what runs: the rest of a checkout may hold private files, for which --system refuses it.
(cd "$2"; cp -r --parents bin package.json libs/client/package.json "$1/root/opt/holdpoint")
for each in dist node_modules; do mount --mkdir --bind -o ro "$2/$each" root/opt/holdpoint/$each; done
cp "$3"/* "$4" root/usr/local/bin; cp "$5" root/opt/node/node
ln -s /opt/holdpoint/bin/holdpoint /opt/node/node root/usr/local/bin
chroot root sh -ec 'rm -rf /var/lib/holdpoint /etc/systemd/system/holdpoint.service
  /usr/sbin/useradd --create-home --no-log-init -u 4242 ada; install -d -o ada -m 700 /run/user/4242'
echo ready; read -r _`;

export const AS_MAC = {
  NODE_OPTIONS: `--import=data:text/javascript,Object.defineProperty(process,'platform',{value:'darwin'})`,
};

export async function bootMachine() {
  const folder = tempFolder();
  const given = [folder, ROOT, join(__dirname, 'managers'), (await natsBinary()).path, process.execPath];
  const holder = spawn(
    'unshare',
    ['--mount', '--pid', '--fork', '--kill-child', 'bash', '-c', BOOT, 'bash', ...given],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  await Promise.race([
    once(holder.stdout, 'data'),
    once(holder, 'exit').then(() => Promise.reject(new Error('The machine did not boot.'))),
  ]);

  /** Runs a shell command there, with an empty environment. */
  const as =
    (user: 'root' | 'ada') =>
    (command: string, env = {}): Promise<{ status: number; output: string }> => {
      const own =
        user === 'root' ? { HOME: '/root' } : { HOME: '/home/ada', XDG_RUNTIME_DIR: '/run/user/4242' };
      const variables = Object.entries({ PATH: '/usr/local/bin:/usr/bin:/bin', ...own, ...env }).map((each) =>
        each.join('='),
      );
      const enter = [`--mount=/proc/${holder.pid}/ns/mnt`, `--pid=/proc/${holder.pid}/ns/pid_for_children`];
      const words = ['chroot', `--userspec=${user}:${user}`, join(folder, 'root'), 'env', '-i', ...variables];
      return new Promise((resolve) =>
        execFile('nsenter', [...enter, ...words, 'bash', '-c', `cd; ${command}`], (error, stdout, stderr) =>
          resolve({ status: Number(error?.code ?? 0), output: stdout + stderr }),
        ),
      );
    };
  return { root: as('root'), ada: as('ada'), halt: () => (holder.stdin.end(), once(holder, 'close')) };
}
