// No systemd or launchd runs here. Stand-ins start each file's own command line, as systemd's and Python's parsers read it.
import { freePort } from '@holdpoint/testing';
import { AS_MAC, bootMachine } from './machine.fixture';

const USER_UNIT = '/home/ada/.config/systemd/user/holdpoint.service';
const SYSTEM_UNIT = '/etc/systemd/system/holdpoint.service';
/** All that a unit, a property list or a shell gives a meaning to. */
const ODD_FOLDER = '/home/ada/my --data/50%h $HOME "é" \\n <&>';
const QUIET = { status: 0, output: '' };

const says = (status, pattern) => ({ status, output: expect.stringMatching(pattern) });

/** Making users and a root of one's own takes root. */
const onMachine = (title, work) =>
  (process.getuid() === 0 ? test.concurrent : test.skip)(title, async () => {
    const machine = await bootMachine();
    await work({ ...machine, port: await freePort() }).finally(machine.halt);
  });

onMachine(
  "a user's service runs from its unit, keeps its place through an upgrade, and goes without the data",
  async ({ ada, port }) => {
    const env = { FOLDER: ODD_FOLDER };
    const whoami = () => ada('holdpoint whoami --data "$FOLDER"', env);
    expect(await ada('holdpoint service status')).toEqual(says(69, /not installed/));
    expect(
      await ada(`holdpoint service install --embedded --data "$FOLDER" --port ${port}`, {
        ...env,
        HOLDPOINT_RATE_LIMIT: 9,
      }),
    ).toEqual(
      says(
        0,
        new RegExp(`ready at http://127.0.0.1:${port}.*does not get this shell's HOLDPOINT_RATE_LIMIT`, 's'),
      ),
    );
    expect(await ada(`systemd-analyze verify --user ${USER_UNIT}`)).toEqual(QUIET);
    expect(
      await ada(
        'test -L .config/systemd/user/default.target.wants/holdpoint.service -a -e /run/user/4242/lingers',
      ),
    ).toEqual(QUIET);
    expect(await whoami()).toEqual(says(0, /admin/));

    const metrics = await freePort();
    await ada(
      `printf '\\xef\\xbb\\xbfHOLDPOINT_METRICS_PORT=${metrics}\\r\\n' > "$FOLDER/settings.env"`,
      env,
    );
    expect(await ada('holdpoint service install')).toEqual(says(0, `:${port}`));
    expect((await fetch(`http://127.0.0.1:${metrics}/metrics`)).status).toBe(200);
    expect(JSON.parse((await ada('holdpoint service status --json')).output)).toMatchObject({
      state: 'running',
      isReady: true,
      data: ODD_FOLDER,
    });

    await ada('echo HOLDPOINT_EMBEDDED_FALLBACK=maybe > "$FOLDER/settings.env"', env);
    expect(await ada('holdpoint service install')).toEqual(
      says(69, /exits as it starts.*journalctl --user/s),
    );
    expect(await ada('holdpoint service status')).toEqual(says(69, /^Failing/));

    expect(await ada('holdpoint service uninstall')).toEqual(says(0, /removed/));
    expect(await ada('find .config -name holdpoint.service; test -d "$FOLDER/pglite"', env)).toEqual(QUIET);
    expect(await ada('holdpoint service uninstall')).toEqual(says(0, /not installed/));
  },
);

onMachine(
  'with --system it runs as a user of its own, whose data an agent cannot read',
  async ({ ada, root, port }) => {
    expect(await ada('holdpoint service install --system')).toEqual(says(77, /needs root/));
    expect(await root('holdpoint service install', { SUDO_USER: 'ada' })).toEqual(says(64, /Leave out sudo/));
    expect(await root('chown ada /opt/node; holdpoint service install --system')).toEqual(
      says(78, /Another user can change \/opt\/node/),
    );
    expect(
      await root(`chown root /opt/node; ! id holdpoint 2>/dev/null && test ! -e ${SYSTEM_UNIT}`),
    ).toEqual(QUIET);

    expect(await root(`holdpoint service install --system --port ${port}`)).toEqual(
      says(0, /as the user holdpoint/),
    );
    expect(await root(`systemd-analyze verify ${SYSTEM_UNIT}`)).toEqual(QUIET);
    expect(await root('test -L /etc/systemd/system/multi-user.target.wants/holdpoint.service')).toEqual(
      QUIET,
    );
    expect(
      await root('stat -c %U /proc/$(cat /var/lib/holdpoint/lock) /var/lib/holdpoint/postgres/data'),
    ).toEqual({ status: 0, output: 'holdpoint\nholdpoint\n' });
    expect(await ada('cat /var/lib/holdpoint/credentials.json')).toEqual(says(1, /Permission denied/));
    expect(await ada('holdpoint service status')).toEqual(says(0, /^Running/));
    expect(await ada('holdpoint service uninstall')).toEqual(says(64, /--system/));

    expect(await ada('holdpoint setup claude-code')).toEqual(says(78, /sudo holdpoint admin token/));
    const asAdmin = {
      HOLDPOINT_URL: `http://127.0.0.1:${port}`,
      HOLDPOINT_TOKEN: (await root('holdpoint admin token')).output.trim(),
    };
    expect(await ada('holdpoint setup claude-code', asAdmin)).toEqual(says(0, /Added/));

    expect(await root('holdpoint admin rotate-key digest && holdpoint service install --system')).toEqual(
      says(0, /is ready/),
    );
    expect(await root('holdpoint service uninstall --system')).toEqual(says(0, /removed/));
    expect(await ada('holdpoint whoami', asAdmin)).toEqual(says(69, /Cannot reach/));
  },
);

onMachine(
  'one command goes from no server to a gated agent, if the person at the terminal agrees',
  async ({ ada, port }) => {
    const answering = (answer) =>
      ada(`script -qec 'holdpoint setup claude-code' /dev/null <<< '${answer}'`, {
        HOLDPOINT_PORT: port,
        NO_COLOR: 1,
      });
    expect(await ada('holdpoint setup claude-code')).toEqual(says(78, /holdpoint service install/));
    expect(await answering('n')).toEqual(says(77, /Nothing was changed/));
    expect(await ada('ls -d .config .claude .holdpoint 2>/dev/null; true')).toEqual(QUIET);

    expect(await answering('')).toEqual(says(0, /\[Y\/n\].*as a service.*Added/s));
    expect(await ada('holdpoint agents list')).toEqual(says(0, /claude-code/));
    expect((await answering('n')).output).not.toContain('[Y/n]');
  },
);

onMachine('what is in the way is named, and left as it is', async ({ ada, port }) => {
  const install = `holdpoint service install --port ${port}`;
  const listener = `node -e 'net.createServer().listen(${port}, "127.0.0.1", () => child_process.spawn("${install}", { shell: true, stdio: "inherit" }).on("exit", process.exit))'`;
  expect(await ada(listener)).toEqual(says(78, /already in use/));
  expect(await ada(`mkdir .holdpoint; flock .holdpoint/lock ${install}`)).toEqual(
    says(78, /Another Holdpoint/),
  );
  expect(await ada(install, { PATH: '/opt/node:/opt/holdpoint/bin:/usr/bin' })).toEqual(
    says(78, /systemd does not answer/),
  );
  expect(await ada('test ! -e .config')).toEqual(QUIET);

  await ada(`mkdir -p .config/systemd/user; echo '# Mine' > ${USER_UNIT}`);
  for (const command of [install, 'holdpoint service uninstall'])
    expect(await ada(command)).toEqual(says(73, /left alone/));
  expect(await ada(`cat ${USER_UNIT}`)).toEqual({ status: 0, output: '# Mine\n' });
});

onMachine("launchd's property lists run too", async ({ ada, root, port }) => {
  const env = { ...AS_MAC, FOLDER: ODD_FOLDER };
  expect(await ada(`holdpoint service install --embedded --data "$FOLDER" --port ${port}`, env)).toEqual(
    says(0, /Run by launchd/),
  );
  expect(await ada('holdpoint whoami --data "$FOLDER"', env)).toEqual(says(0, /admin/));
  expect(await ada('holdpoint service status && holdpoint service uninstall', env)).toEqual(
    says(0, /^Running.*removed/s),
  );
  expect(await ada('ls Library/LaunchAgents')).toEqual(QUIET);

  expect(await root(`holdpoint service install --system --port ${port}`, env)).toEqual(
    says(0, /as the user _holdpoint/),
  );
  expect(await root('stat -c %u /var/lib/holdpoint/pglite')).toEqual({ status: 0, output: '497\n' });
  expect(await ada('ls /var/lib/holdpoint')).toEqual(says(2, /Permission denied/));
  expect(await root('holdpoint service uninstall --system', env)).toEqual(says(0, /removed/));
});
