// What Holdpoint talks to, all on loopback: the chat platforms, a review model and a webhook's endpoint.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { modelServer } from '@holdpoint/testing';
import type { FakeChat } from '@holdpoint/testing/chat';
import { fakeDiscord } from '@holdpoint/testing/discord';
import { fakeSlack } from '@holdpoint/testing/slack';
import { fakeTelegram } from '@holdpoint/testing/telegram';

const FAKES = { telegram: fakeTelegram, discord: fakeDiscord, slack: fakeSlack };
export type Platform = FakeChat['platform'];
export const PLATFORMS = Object.keys(FAKES) as Platform[];

export type Outside = Awaited<ReturnType<typeof startOutside>>;

export async function startOutside(platforms: Platform[]) {
  const chats: FakeChat[] = await Promise.all(platforms.map((platform) => FAKES[platform]()));
  const model = await modelServer();

  const posted: string[] = [];
  const endpoint = createServer((request, response) => {
    text(request).then(
      (body) => response.end(void posted.push(body)),
      // A sender that is killed leaves half a request.
      () => response.destroy(),
    );
  });
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  const webhook = { url: `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}/`, posted };

  async function stop(): Promise<void> {
    endpoint.close().closeAllConnections();
    await Promise.all([model.close(), ...chats.map((chat) => chat.stop())]);
  }
  return { chats, model, webhook, stop };
}
