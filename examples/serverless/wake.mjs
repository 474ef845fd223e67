// The function that Holdpoint calls. It takes a Request and gives a Response, as most platforms expect.
import { Webhook } from 'standardwebhooks';
import { finish, load } from './jobs.mjs';

const webhook = new Webhook(process.env.WEBHOOK_SECRET);

export async function POST(request) {
  let event;
  try {
    event = webhook.verify(await request.text(), Object.fromEntries(request.headers));
  } catch {
    return new Response(null, { status: 401 });
  }

  const id = event.type === 'holdpoint.turn.ready.v1' && event.data.task.key;
  const ask = id && (await load(id));
  // If this throws, the platform answers 500 and Holdpoint tries again.
  if (ask) console.log(`Woken in process ${process.pid}. ${await finish(id, ask)}`);
  return new Response(null, { status: 204 });
}
