import type { AskInput } from '@holdpoint/client';

export interface Scene {
  /** Scenes with the same title are one turn of one task. */
  title: string;
  intent: string;
  ask: AskInput;
}

const RELEASE = 'Demo: ship release 2.4';
const CHECKOUT = 'Demo: redesign the checkout';
const SESSIONS = 'Demo: move sessions to Postgres';

const PLAN = `# Move sessions from Redis to Postgres

Sessions are the last thing that Redis holds, so this lets us **switch it off**.

## Steps

1. Add a \`sessions\` table, indexed by expiry.
2. Write to both stores, and keep reading from Redis.
3. After a day, read from Postgres behind the flag \`pg_sessions\`.
4. Remove the Redis client.

## Risks

| Risk | Guard |
|---|---|
| Slower sign-in | Compare the 99th percentile before step 3 |
| Everyone is signed out | Both stores stay whole until step 4 |
`;

/** One of each kind. The password is made up, and is there to be masked. */
export const scenesWith = (images: { before: string; after: string }): Scene[] => [
  {
    title: RELEASE,
    intent: 'Drop the old orders table, now that the migration has copied it',
    ask: {
      kind: 'tool',
      name: 'Bash',
      args: {
        command: `make backup && psql -c 'DROP TABLE orders_v1' postgres://shop:k8Qw3vXz71mT@db.internal/shop`,
      },
      context: { cwd: '/srv/shop' },
    },
  },
  {
    title: RELEASE,
    intent: 'The canary has been healthy for an hour',
    ask: {
      kind: 'workflow',
      workflow: 'release',
      step: 'promote-to-production',
      data: { version: '2.4.0', regions: ['eu-west', 'us-east'], canary: { requests: 48210, errors: 3 } },
    },
  },
  {
    title: CHECKOUT,
    intent: 'The pay button now sits under the total',
    ask: {
      kind: 'visual',
      captures: [{ label: 'Checkout, desktop', ...images }],
      judge: { verdict: 'pass', reasons: ['The pay button stands out, and nothing is clipped or overlaps.'] },
    },
  },
  {
    title: CHECKOUT,
    intent: 'The design does not say',
    ask: {
      kind: 'question',
      questions: [
        {
          id: 'guests',
          text: 'May guests check out without an account?',
          options: [
            { label: 'Yes', description: 'Offer an account after the payment' },
            { label: 'No', description: 'Ask them to sign in first, as today' },
          ],
        },
      ],
    },
  },
  { title: SESSIONS, intent: 'Agree on the steps before any edit', ask: { kind: 'plan', text: PLAN } },
  {
    title: SESSIONS,
    intent: 'Keep going without waiting for the quota',
    ask: {
      kind: 'model_change',
      from: 'large',
      to: 'small',
      reason: "The large model's quota is spent until 18:00.",
    },
  },
];
