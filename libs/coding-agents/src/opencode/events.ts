// What the plugin and `holdpoint hook opencode` say to each other. opencode has no hooks that are commands.
import type { JsonObject } from '@holdpoint/contracts/json';

export interface PluginCall {
  /** A dialog is opencode's own question about a call that the hook has let through. */
  event: 'call' | 'dialog';
  sessionId: string;
  callId: string;
  directory: string;
  tool: string;
  args: JsonObject;
  /** The names of the MCP servers, one of which may begin the tool's. */
  servers: string[];
}

export type PluginEvent =
  | PluginCall
  | { event: 'result'; sessionId: string; callId: string; error?: string }
  | { event: 'answer'; sessionId: string; callId: string; isYes: boolean }
  | { event: 'prompt'; sessionId: string; text: string }
  | { event: 'end'; sessionId: string };

export interface PluginAnswer {
  /** A call runs only on `allow`. */
  decision?: 'allow' | 'deny' | 'stop';
  /** For the model. */
  text?: string;
  /** For the user. */
  notice?: string;
}
