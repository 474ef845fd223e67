// A workflow that pauses on `recv`, and is resumed by `send`.
const { DBOS } = require('@dbos-inc/dbos-sdk');

module.exports = async function start(databaseUrl) {
  const runners = new Map();
  const approval = DBOS.registerWorkflow(
    async (ask) => {
      const verdict = DBOS.recv('verdict', 60);
      runners.get(DBOS.workflowID).onWaiting();
      const answer = await verdict;
      runners.get(DBOS.workflowID).wokeAtMs = performance.now();
      return { ask, answer };
    },
    { name: 'approval' },
  );
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl: databaseUrl, logLevel: 'error' });
  await DBOS.launch();

  return async function cycle(id, ask, think) {
    const runner = {};
    const waiting = new Promise((resolve) => (runner.onWaiting = resolve));
    runners.set(id, runner);
    const handle = await DBOS.startWorkflow(approval, { workflowID: id })(ask);
    await waiting;
    await think();
    const decidedAtMs = performance.now();
    await DBOS.send(id, 'approve', 'verdict');
    if ((await handle.getResult()).answer !== 'approve') throw new Error('The workflow was not approved.');
    runners.delete(id);
    return runner.wokeAtMs - decidedAtMs;
  };
};
