// Any function behind a gate, with no framework.
//   HOLDPOINT_TOKEN=… node examples/sdk/refund.mjs
import { GateError, Holdpoint } from '@holdpoint/client';

const holdpoint = new Holdpoint();

try {
  const receipt = await holdpoint.guard(
    { kind: 'tool', name: 'refund', args: { order: 7, amount: 40 } },
    ({ args }) => `Refunded ${args.amount} EUR for order ${args.order}.`,
    {
      intent: 'The parcel was lost',
      leaseSeconds: 60,
      onPending: (gate) => console.log(`Waiting. Decide with: holdpoint approve ${gate.id}`),
    },
  );
  console.log(receipt);
} catch (error) {
  if (!(error instanceof GateError)) throw error;
  console.log(error.message);
}
