/** What the in-process bus reads and keeps. It has no events of its own: they stay in the log. */
export interface StreamStore {
  /** The last position of each workspace's log. */
  heads(): Promise<Map<string, number>>;
  /** The events between two positions, in order. It may return fewer than there are. */
  read(
    workspace: string,
    range: { after: number; before: number; limit: number },
  ): Promise<{ position: number; body: string }[]>;
  bookmarks(): Promise<Bookmark[]>;
  saveBookmark(bookmark: Bookmark): Promise<void>;
  forgetBookmarks(workspace: string): Promise<void>;
  close(): Promise<void>;
}

/** A service has dealt with every event of the workspace up to `position`. */
export interface Bookmark {
  workspace: string;
  service: string;
  position: number;
}
