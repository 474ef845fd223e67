// What a notifier renders. It is already worded, escaped to visible characters and cut to size.

/**
 * A run of text on one line. It holds no control, invisible or bidirectional character, but it may hold anything
 * that looks like markup, a mention or a link. A renderer shows every span literally.
 */
export interface Span {
  text: string;
  style?: 'strong' | 'faint' | 'code';
}
export type Line = Span[];

export type Block =
  /** Our own lines. */
  | { type: 'text'; lines: Line[] }
  /** Someone else's words, set off so that they cannot pass for ours. Lines end in `\n`. */
  | { type: 'quote'; text: string }
  /** Monospace, with its spaces kept. */
  | { type: 'code'; text: string; language?: 'diff' | 'json' };

export interface Button {
  /** 1 to 60 UTF-16 units. */
  label: string;
  /** At most 64 ASCII characters, and unique within its card. Hand it back in `Tap.data`. */
  data: string;
  style?: 'primary' | 'danger';
}

/** One chat message: a gate's card, but also a notice, a receipt, a part of Show all or a command's answer. */
export interface Card {
  /** One line of at most 200 UTF-16 units, for a push or a preview. As untrusted as any span. */
  summary: string;
  /** For a platform that can colour a message. */
  tone: 'waiting' | 'danger' | 'good' | 'bad' | 'neutral';
  /** At least one, and none is blank. Each starts on a new line. */
  blocks: Block[];
  /** The only live link, shown last and with no preview. It is not a button: a card with buttons is an open gate. */
  link?: { label: string; url: string };
  /** Rows of 1 to 5, at most `ChatPlatform.buttonRows` of them. An edit with none takes the old ones away. */
  buttons: Button[][];
  /** The platform refused this card once. Render it with as little markup as is safe. */
  isPlain?: boolean;
}

/** A dialog with one required text field of several lines. */
export interface Form {
  /** At most 24 characters. */
  title: string;
  /** At most 45 characters. */
  label: string;
}
