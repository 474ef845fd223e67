export const ASK = {
  kind: 'tool' as const,
  name: 'Bash',
  args: { command: 'git push origin main' },
  context: { cwd: '/srv/app' },
};

/** Runs `work` `count` times, `concurrency` at once, and resolves to the results in order. */
export async function inParallel<T>(
  concurrency: number,
  count: number,
  work: (index: number) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const worker = async () => {
    while (next < count) {
      const index = next++;
      results[index] = await work(index);
    }
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  return results;
}
