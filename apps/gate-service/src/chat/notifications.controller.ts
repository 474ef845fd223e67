import { Bus, NoResponders } from '@holdpoint/bus';
import { anyOf, NOTIFIERS, PERSONAL_PLATFORMS } from '@holdpoint/catalogue';
import {
  ADMIT_DEVICE,
  describeSurface,
  invalidFields,
  type NotificationChoice,
  type Notifications,
  ProblemError,
  sendTest,
} from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Authority, type Caller, hasRole, originOf } from '../callers';
import { Directories, type Directory, directoryIn } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { randomId } from '../store';
import { placesOf } from './hearers';

const MOST_DEVICES = 10;
// For the commands that wait on the outside world.
const PATIENTLY = { timeoutMs: 20_000 };
const NOWHERE: Record<string, string> = {
  email: 'You have no email address here. An admin can give you one.',
  push: 'None of your devices gets pushes. On each, open the web app and go to Settings, Notifications.',
};

const choiceOf = async (directory: Directory, person: string): Promise<NotificationChoice> =>
  (await directory.find('notifications', person)) ?? { person, gates: 'mine', off: [] };

const devicesOf = async (directory: Directory, { name }: Caller) =>
  (await directory.all('chat-link')).filter(
    ({ account, person }) => account.platform === 'push' && person === name,
  );

function explained(surface: string, error: Error): Error {
  if (!(error.cause instanceof NoResponders)) return error;
  const [token] = NOTIFIERS.find(({ platform }) => platform === surface)!.tokens;
  return new ProblemError(
    'unavailable',
    `This server sends no ${surface}. Its operator turns that on with ${token}.`,
  );
}

/** Each person's own surfaces. Nobody chooses for anyone else. */
@Controller()
export class NotificationsController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly bus: Bus,
  ) {}

  @Route('getNotifications')
  get(@Input() { caller }: Call<'getNotifications'>): Answered<'getNotifications'> {
    return this.describe(caller);
  }

  @Route('changeNotifications')
  async change(@Input() { caller, body }: Call<'changeNotifications'>): Answered<'changeNotifications'> {
    const { on = [], off = [] } = body;
    if (on.some((name) => off.includes(name)))
      throw invalidFields([{ path: ['off'], message: 'must not have a surface that `on` has too' }]);
    await this.authority.commit(caller, async (unit) => {
      const before = await choiceOf(directoryIn(unit), caller.name);
      const choice = {
        person: caller.name,
        gates: body.gates ?? before.gates,
        off: [...new Set([...before.off, ...off])].filter((name) => !on.includes(name)),
      };
      if (choice.gates === before.gates && choice.off.join() === before.off.join()) return;
      await unit.record('holdpoint.notifications.chosen.v1', caller.id, { ...originOf(caller), choice });
    });
    return this.describe(caller);
  }

  @Route('testNotifications')
  async test(@Input() { caller, params }: Call<'testNotifications'>): Answered<'testNotifications'> {
    const { surface } = params;
    if (!PERSONAL_PLATFORMS.includes(surface))
      throw new ProblemError('not_found', `A test goes by ${anyOf(PERSONAL_PLATFORMS)}.`);
    const links = await this.directories.of(caller.workspace).all('chat-link');
    const places = placesOf(surface, [caller], links);
    if (places.length === 0) throw new ProblemError('invalid_request', NOWHERE[surface]!);
    const failures = await Promise.all(
      places.map(({ chat, address, label }) =>
        this.bus.request(sendTest(surface), { chat, address }, PATIENTLY).then(
          () => [],
          (error: Error) => `It did not go to ${label}. ${explained(surface, error).message}`,
        ),
      ),
    );
    if (failures.flat().length > 0) throw new ProblemError('unavailable', failures.flat().join(' '));
  }

  /** The log names the device. Its endpoint and keys go to notifier-push alone, which seals them. */
  @Route('addDevice')
  async addDevice(@Input() { caller, body }: Call<'addDevice'>): Answered<'addDevice'> {
    const assertRoom = async (directory: Directory) => {
      if ((await devicesOf(directory, caller)).length < MOST_DEVICES) return;
      throw new ProblemError(
        'invalid_request',
        `A person has at most ${MOST_DEVICES} devices. Remove one first.`,
      );
    };
    await assertRoom(this.directories.of(caller.workspace));
    const id = randomId();
    await this.bus
      .request(ADMIT_DEVICE, { chat: id, subscription: body.subscription }, PATIENTLY)
      .catch((error: Error) => Promise.reject(explained('push', error)));
    return this.authority.commit(caller, async (unit) => {
      await assertRoom(directoryIn(unit));
      const account = { platform: 'push', id, name: body.name };
      const link = { id, person: caller.name, account, chat: id, linkedAt: unit.now };
      await unit.record('holdpoint.chat.linked.v1', caller.id, { ...originOf(caller), link });
      return link;
    });
  }

  private async describe(caller: Caller): Promise<Notifications> {
    const directory = this.directories.of(caller.workspace);
    const [{ gates, off }, links, devices, running] = await Promise.all([
      choiceOf(directory, caller.name),
      directory.all('chat-link'),
      devicesOf(directory, caller),
      this.askNotifiers(),
    ]);
    const surfaceOf = (name: string, obstacle: (isNowhere: boolean) => string | null) => {
      const reaches = placesOf(name, [caller], links).map(({ label }) => label);
      return { name, isOn: !off.includes(name), reaches, obstacle: obstacle(reaches.length === 0) };
    };
    const personal = running.map(({ name, failure }) =>
      surfaceOf(name, (isNowhere) =>
        hasRole(caller, 'approver')
          ? (failure ?? (isNowhere ? NOWHERE[name]! : null))
          : 'It tells only of gates that you may decide, and you are no approver.',
      ),
    );
    const chats = NOTIFIERS.flatMap(({ platform, hasBot }) =>
      hasBot ? surfaceOf(platform, () => null) : [],
    );
    return {
      gates,
      surfaces: [...personal, ...chats.filter(({ reaches, isOn }) => reaches.length > 0 || !isOn)],
      devices: devices.map(({ id, account, linkedAt }) => ({ id, name: account.name, addedAt: linkedAt })),
      pushKey: running.find(({ name }) => name === 'push')?.publicKey ?? null,
    };
  }

  private askNotifiers(): Promise<{ name: string; publicKey?: string; failure?: string }[]> {
    return Promise.all(
      PERSONAL_PLATFORMS.map((name) =>
        this.bus.request(describeSurface(name), {}, { timeoutMs: 2000 }).then(
          (answer) => ({ name, ...answer }),
          (error: Error) => ({ name, failure: explained(name, error).message }),
        ),
      ),
    );
  }
}
