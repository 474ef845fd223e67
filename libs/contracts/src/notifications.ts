// Where each person is told of gates: by email, by push, and in their chats.
import { PERSONAL_PLATFORMS, PLATFORMS } from '@holdpoint/catalogue';
import { z } from 'zod';
import { ChatLink, Platform } from './chat';
import { type Command, command } from './command';
import { Name, optional, text, Time } from './fields';
import { APPROVER, PERSON, type Route } from './route';

const WhichGates = z
  .enum(['mine', 'all'])
  .describe('`mine` is those that name you or whose task you own. `all` adds any other that you may decide.');

/** What a person has chosen. Until they do, every surface is on, for their own gates. */
export const NotificationChoice = z.object({ person: z.string(), gates: WhichGates, off: z.array(Platform) });
export type NotificationChoice = z.infer<typeof NotificationChoice>;

export const NotificationChange = z.strictObject({
  gates: optional(WhichGates),
  on: optional(z.array(z.enum(PLATFORMS))),
  off: optional(z.array(z.enum(PLATFORMS))),
});
export type NotificationChange = z.infer<typeof NotificationChange>;

export const Surface = z.object({
  name: Platform,
  isOn: z.boolean(),
  reaches: z.array(z.string()).describe('Your address, devices or accounts there'),
  obstacle: z.string().nullable().describe('Why nothing can reach you there, and the remedy'),
});
export type Surface = z.infer<typeof Surface>;

export const Notifications = z
  .object({
    gates: WhichGates,
    surfaces: z.array(Surface).describe('Email, push, and each chat that you have linked'),
    devices: z.array(z.object({ id: z.string(), name: z.string(), addedAt: Time })),
    pushKey: z
      .string()
      .nullable()
      .describe('The `applicationServerKey` to subscribe with, if push is set up'),
  })
  .meta({ id: 'Notifications' });
export type Notifications = z.infer<typeof Notifications>;

const bytes = (count: number) =>
  z
    .string()
    .regex(
      new RegExp(`^[\\w-]{${Math.ceil((count * 4) / 3)}}={0,2}$`),
      `must be ${count} bytes in base64url`,
    );

/** As a browser's `PushSubscription` has it. */
export const PushSubscription = z.object({
  endpoint: text(2000),
  keys: z.object({ p256dh: bytes(65), auth: bytes(16) }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;

export const NewDevice = z.strictObject({ name: Name, subscription: PushSubscription });
export type NewDevice = z.infer<typeof NewDevice>;

/** What a device decrypts, and its service worker shows. */
export interface PushMessage {
  title: string;
  body: string;
  /** The page that a tap opens. A later message about that page takes this one's place. */
  path: string;
  /** The page waits for this person no longer, so this makes no sound. */
  isOver: boolean;
}

// prettier-ignore
export const NOTIFICATION_ROUTES = {
  getNotifications: { at: 'GET /v1/notifications', summary: 'Where you are told of gates', roles: PERSON, answer: Notifications },
  changeNotifications: { at: 'PATCH /v1/notifications', summary: 'Turn your surfaces on or off, or choose which gates you hear of', roles: PERSON, body: NotificationChange, answer: Notifications },
  testNotifications: { at: 'POST /v1/notifications/{surface}/test', summary: 'Send yourself a test, by `email` or `push`', roles: PERSON, answer: null, status: 204 },
  addDevice: { at: 'POST /v1/devices', summary: "Get pushes on a browser. It is listed and removed as a chat link, but cannot decide.", roles: APPROVER, body: NewDevice, answer: ChatLink, status: 201 },
} as const satisfies Record<string, Route>;

const Nothing = z.object({});
const Addressed = z.object({ chat: text(100), address: z.string().optional() });

/** An answer says that the notifier is running. */
export const describeSurface = (platform: string) =>
  command<{ publicKey?: string }>()(`notifier-${platform}`, 'describe-surface', Nothing);

/** Tried once. Throws if the platform did not take it. */
export const sendTest = (platform: string) =>
  command<object>()(`notifier-${platform}`, 'send-test', Addressed);

/** Checks a subscription, and keeps it sealed as that chat's address. */
export const ADMIT_DEVICE = command<object>()(
  'notifier-push',
  'admit-device',
  z.object({ chat: text(100), subscription: PushSubscription }),
);

export const NOTIFICATION_COMMANDS: Record<`holdpoint.${string}`, Command> = Object.fromEntries(
  [ADMIT_DEVICE, ...PERSONAL_PLATFORMS.flatMap((name) => [describeSurface(name), sendTest(name)])].map(
    (each) => [each.subject, each],
  ),
);
