// What gate-service asks of a notifier that tells each person by themselves.
import { randomBytes } from 'node:crypto';
import { ADMIT_DEVICE, describeSurface, ProblemError, type RequestOf, sendTest } from '@holdpoint/contracts';
import { Controller, type Type } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { testCard } from './card/notices';
import { Notifier } from './notifier';
import { ChatFailure } from './platform';

export function asProblem(error: unknown): never {
  throw error instanceof ChatFailure ? new ProblemError('unavailable', error.message) : error;
}

@Controller()
class DevicesController {
  constructor(private readonly notifier: Notifier) {}

  @MessagePattern(ADMIT_DEVICE.subject)
  async admit(@Payload() { chat, subscription }: RequestOf<typeof ADMIT_DEVICE>): Promise<object> {
    const { platform, addresses } = this.notifier.context;
    await addresses.add(chat, await platform.devices!.admit(chat, subscription));
    return {};
  }
}

export function personalControllers(name: string): Type[] {
  @Controller()
  class SurfaceController {
    constructor(private readonly notifier: Notifier) {}

    @MessagePattern(describeSurface(name).subject)
    describe(): Promise<{ publicKey?: string }> {
      return Promise.resolve({ publicKey: this.notifier.context.platform.devices?.publicKey });
    }

    @MessagePattern(sendTest(name).subject)
    async test(@Payload() { chat, address }: RequestOf<ReturnType<typeof sendTest>>): Promise<object> {
      const { platform, addresses } = this.notifier.context;
      const destination = { chat, address: address ?? (await addresses.of(chat)) };
      const options = { key: randomBytes(12).toString('hex'), isUrgent: true };
      await platform.send(destination, testCard(), options).catch(asProblem);
      return {};
    }
  }
  return [SurfaceController, ...(ADMIT_DEVICE.service === `notifier-${name}` ? [DevicesController] : [])];
}
