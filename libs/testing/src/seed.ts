/** The seed of every property test. Set HOLDPOINT_TEST_SEED to explore other inputs. */
export const SEED = Number(process.env.HOLDPOINT_TEST_SEED || 20_240_607);

if (!Number.isSafeInteger(SEED)) throw new Error('HOLDPOINT_TEST_SEED must be a whole number.');
