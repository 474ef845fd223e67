import { LRUCache } from 'lru-cache';

/** Commits of one workspace, one after another, that were all this replica's own. */
export interface Streak {
  /** How the last of them left the log. */
  stamp: string;
  commits: number;
}

/**
 * What a replica's own commits left, so that the next need not read it again. It counts only while the log's stamp,
 * read under the lock, shows that nobody else has written since.
 */
export class Memory {
  /** What never changes once it is committed, and so outlasts a streak. */
  readonly constants = new LRUCache<string, object>({ max: 1000 });
  readonly values = new LRUCache<string, { streak: Streak; value: unknown }>({ max: 3000 });
  private readonly streaks = new Map<string, Streak>();

  /** None while replicas take turns, since counting on a streak that has ended costs a round trip. */
  likelyStreak(workspace: string): Streak | undefined {
    const streak = this.streaks.get(workspace);
    return streak && streak.commits > 1 ? streak : undefined;
  }

  /** Notes a commit that took the log from one stamp to another, and returns the streak that it belongs to. */
  advance(workspace: string, from: string, to: string): Streak {
    const last = this.streaks.get(workspace);
    const streak = last?.stamp === from ? last : { stamp: from, commits: 0 };
    streak.stamp = to;
    streak.commits++;
    this.streaks.set(workspace, streak);
    return streak;
  }

  forget(workspace: string): void {
    this.streaks.delete(workspace);
  }
}
