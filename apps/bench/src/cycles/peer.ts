// Runs one peer in a process of its own, a round for each message. Usage: peer.js FILE
import { createRequire } from 'node:module';
import { type Cycle, type Round, runRound } from './round';

const start = createRequire(__filename)(process.argv[2]!) as (databaseUrl: string) => Promise<Cycle>;

process.on('disconnect', () => process.exit());
void start(process.env.DATABASE_URL!).then((cycle) => {
  process.on(
    'message',
    (round: Round) => void runRound(cycle, round).then((result) => process.send!(result)),
  );
  process.send!('ready');
});
