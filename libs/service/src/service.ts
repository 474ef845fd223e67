import 'reflect-metadata';
import type { Server } from 'node:http';
import { Bus, JetStreamTransport, RethrowFilter, withinMs } from '@holdpoint/bus';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestMicroservice } from '@nestjs/microservices';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyHttpOptions } from 'fastify';
import { z } from 'zod';
import { type ConnectBus, connectNats, NatsSettings } from './connect-bus';
import { HttpServer, type ListenAddress } from './http';
import { InitHooks } from './init-hooks';
import { LOG_LEVELS, Logger, type LogLevel } from './logger';
import { MetricsSettings, type OpenMetrics, openMetrics } from './metrics/endpoint';
import { Metrics } from './metrics/metrics';
import { type DiskSpace, measureDisk } from './metrics/disk';
import { countConsumed, countRequests, measureLag, measureReadiness } from './metrics/standard';
import { nestLogger } from './nest-logger';
import { Orphans } from './orphans';
import { Readiness } from './readiness';
import { type Environment, readSettings } from './settings';

export interface ServiceDefinition<Settings = unknown> {
  name: string;
  /** Parsed from the environment. */
  settings: z.ZodType<Settings>;
  /** Its providers can inject `Bus`, `Logger`, `Metrics` and `Readiness`. */
  module(settings: Settings): DynamicModule;
  http?: {
    fastify?: FastifyHttpOptions<Server>;
    /** Runs before routes are registered and before `onModuleInit`. There is no body parser of Nest's. */
    configure?(app: NestFastifyApplication): void | Promise<void>;
  };
}

export interface RunningService {
  /** Undefined when it serves no HTTP. */
  url: string | undefined;
  /** Runs `onModuleDestroy`, finishes the messages and requests under way, then runs `onApplicationShutdown`. */
  stop(): Promise<void>;
}

export interface StartOptions {
  env: Environment;
  listen?: ListenAddress;
  /** It has its process to itself, so nothing else will say that it has started. */
  isAlone?: boolean;
  /** Another bus than the one that `NATS_URL` names. */
  connectBus?: ConnectBus;
  /** Of the disk of its servers, where they run beside it. */
  isDiskFull?: () => boolean;
  diskSpace?: () => DiskSpace | undefined;
}

const FINISH_WORK_MS = 8000;
// Includes the time to finish work, which Nest spends between two hooks.
const HOOKS_LIMIT_MS = 15_000;

export const CommonSettings = z.object({
  HOLDPOINT_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS))
    .default('info')
    .describe('The least severe lines to log: debug, info, warn, error or silent.'),
  ...MetricsSettings.shape,
});

/** Resolves once the service is taking messages and requests. Several may run in one process. */
export async function startService<Settings>(
  definition: ServiceDefinition<Settings>,
  { env, listen, isAlone, connectBus, isDiskFull, diskSpace }: StartOptions,
): Promise<RunningService> {
  // Read together, so that one error names every variable at fault.
  const busSettings = connectBus ? z.object({}) : NatsSettings;
  const [, common, settings] = readSettings<[unknown, z.infer<typeof CommonSettings>, Settings]>(
    env,
    busSettings,
    CommonSettings,
    definition.settings,
  );
  const logger = Logger.create(definition.name, common.HOLDPOINT_LOG_LEVEL);
  const module = definition.module(settings);
  const bus = await (connectBus ?? connectNats)({ name: definition.name, env, logger });
  const endpoint = await openMetrics(definition.name, common).catch(async (error: unknown) => {
    await bus.close();
    throw error;
  });
  const service = new Service(definition, bus, logger, endpoint);
  if (diskSpace) measureDisk(endpoint.metrics, 'data-folder', diskSpace);
  if (isDiskFull)
    service.readiness.add('disk', () =>
      isDiskFull() ? Promise.reject(new Error('Full')) : Promise.resolve(),
    );
  try {
    const url = await service.start(module, common.HOLDPOINT_LOG_LEVEL, listen);
    if (isAlone) logger.info({ url }, 'Started');
    return { url, stop: () => service.stop() };
  } catch (error) {
    await service.stop();
    throw error;
  }
}

class Service {
  readonly readiness = new Readiness();
  private readonly orphans = new Orphans();
  private readonly initHooks = new InitHooks();
  private readonly transport: JetStreamTransport;
  private http: HttpServer | undefined;
  private app: NestFastifyApplication | undefined;
  private finishing: Promise<void> | undefined;
  private stopping: Promise<void> | undefined;

  constructor(
    private readonly definition: Pick<ServiceDefinition, 'name' | 'http'>,
    private readonly bus: Bus,
    private readonly logger: Logger,
    private readonly endpoint: OpenMetrics,
  ) {
    const service = definition.name;
    const onConsumed = countConsumed(endpoint.metrics, service);
    this.transport = new JetStreamTransport({ bus, service, logger, onConsumed });
    this.readiness.add('bus', () =>
      bus.isConnected ? Promise.resolve() : Promise.reject(new Error('Disconnected')),
    );
  }

  // A service without HTTP is a hybrid application too, one that never listens: a plain Nest microservice
  // closes its transport before `onModuleDestroy`, and so would stop in another order.
  async start(module: DynamicModule, level: LogLevel, listen?: ListenAddress): Promise<string | undefined> {
    const { metrics } = this.endpoint;
    this.http = new HttpServer(this.definition.http?.fastify, this.readiness);
    if (metrics.isOn && this.definition.http) countRequests(metrics, this.http.adapter.getInstance());
    this.app = await NestFactory.create<NestFastifyApplication>(this.root(module), this.http.adapter, {
      abortOnError: false,
      bodyParser: false,
      // Nest has one logger for the whole process, so its lines cannot name a service.
      logger: nestLogger(Logger.create('nest', level)),
      instrument: { instanceDecorator: (instance) => this.orphans.note(this.initHooks.watch(instance)) },
    });
    this.orphans.markBuilt();
    await this.definition.http?.configure?.(this.app);

    // Deferred, because a filter counts only if it is there before the handlers are bound.
    const messages = this.app.connectMicroservice(
      { strategy: this.transport },
      { deferInitialization: true },
    );
    messages.useGlobalFilters(new RethrowFilter());
    // The two halves share their providers, whose hooks must run once.
    (messages as NestMicroservice).setIsInitHookCalled(true);
    await this.app.init().finally(() => this.initHooks.settled());
    await messages.listen();
    measureReadiness(metrics, this.definition.name, this.readiness);
    measureLag(metrics, this.definition.name, this.bus, this.transport);
    return listen && this.http.listen(listen);
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.shutDown());
  }

  private root(module: DynamicModule): DynamicModule {
    return {
      module: class ServiceModule {},
      global: true,
      imports: [module],
      providers: [
        { provide: Bus, useValue: this.bus },
        { provide: Logger, useValue: this.logger },
        { provide: Metrics, useValue: this.endpoint.metrics },
        { provide: Readiness, useValue: this.readiness },
        { provide: 'finish work', useValue: { beforeApplicationShutdown: () => this.finishWork() } },
      ],
      exports: [Bus, Logger, Metrics, Readiness],
    };
  }

  private async shutDown(): Promise<void> {
    this.http?.reportStopping();
    await this.endpoint.close();
    await this.runHooks(this.app?.close());
    if (!this.finishing) {
      // Nest never got that far: there is no application, or a hook failed or hung.
      await this.finishWork();
      await this.runHooks(this.orphans.close());
    }
    await this.finishing;
    await this.bus.close();
  }

  private async runHooks(hooks = Promise.resolve()): Promise<void> {
    try {
      if (await withinMs(HOOKS_LIMIT_MS, hooks)) return;
      this.logger.warn({ limitMs: HOOKS_LIMIT_MS }, 'A shutdown hook did not finish in time');
    } catch (error) {
      this.logger.error({ err: error }, 'A shutdown hook failed');
    }
  }

  private finishWork(): Promise<void> {
    return (this.finishing ??= Promise.all([
      this.transport.close(FINISH_WORK_MS),
      this.http?.close(FINISH_WORK_MS) ?? true,
    ]).then(
      (finished) => {
        if (finished.includes(false))
          this.logger.warn({ limitMs: FINISH_WORK_MS }, 'Stopping with work unfinished');
      },
      (error: unknown) => this.logger.error({ err: error }, 'Failed to finish the work under way'),
    ));
  }
}
