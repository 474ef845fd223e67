import type { Gate } from '@holdpoint/contracts';
import { z } from 'zod';

const ENTRY = /^([a-z0-9-]{1,63}(?:\/[^=,]{1,256})?)=([\w:.-]{1,100})$/;

/** `WORKSPACE=CHAT,WORKSPACE/TEAM=CHAT`, as a map from the left sides to the right. */
export const ChannelsSetting = z
  .string()
  .default('')
  .transform((text, context) => {
    const channels = new Map<string, string>();
    for (const entry of text.split(',').filter((each) => each.trim())) {
      const [, name, chat] = ENTRY.exec(entry.trim()) ?? [];
      if (name && chat && !channels.has(name)) channels.set(name, chat);
      else {
        context.addIssue(
          'must be a list such as default=CHAT_ID,default/TEAM=CHAT_ID that names each only once',
        );
        break;
      }
    }
    return channels;
  })
  .describe('Team channels, as `WORKSPACE=CHAT_ID,WORKSPACE/TEAM=CHAT_ID`.');
export type Channels = z.infer<typeof ChannelsSetting>;

/** The team that should see a gate, and its chat if it has one. */
export function teamOf(channels: Channels, workspace: string, { delegation, labels }: Gate) {
  // Work that was handed to a team is for that team alone. A label only picks a better channel where there is one.
  const label =
    labels.team !== undefined && channels.has(`${workspace}/${labels.team}`) ? labels.team : undefined;
  const team = delegation?.team ?? label;
  return team === undefined
    ? { name: 'the team', chat: channels.get(workspace) }
    : { name: `team ${team}`, chat: channels.get(`${workspace}/${team}`) };
}
