// The part of opencode's plugin interface that we use.
export interface Host {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }>;
      abort(request: { path: { id: string } }): Promise<unknown>;
    };
    postSessionIdPermissionsPermissionId(request: {
      path: { id: string; permissionID: string };
      body: { response: 'once' | 'reject' };
    }): Promise<unknown>;
    tui: { showToast(request: { body: { message: string; variant: 'warning' } }): Promise<unknown> };
  };
}

export interface Use {
  tool: string;
  sessionID: string;
  callID: string;
}

/** A built-in tool gives `output`, and an MCP tool `content`. */
export interface Result {
  output?: string;
  content?: object[];
  isError?: boolean;
  metadata?: { exit?: number | null };
}

export interface Part {
  type: string;
  sessionID: string;
  text?: string;
  synthetic?: boolean;
  callID?: string;
  state?: { status: string; error?: string };
}

export interface PermissionAsked {
  id: string;
  sessionID: string;
  tool?: { callID: string };
}

export type BusEvent =
  | { type: 'session.idle'; properties: { sessionID: string } }
  | { type: 'message.part.updated'; properties: { part: Part } }
  | { type: 'permission.asked'; properties: PermissionAsked }
  | { type: 'permission.replied'; properties: { requestID: string; reply: 'once' | 'always' | 'reject' } };
