import type { LoggerService } from '@nestjs/common';
import type { Logger } from './logger';

// These log a failure to start and also throw it, and whoever started the service reports it.
const RETHROWING = new Set(['ExceptionHandler', 'NestApplication']);

/** Sends Nest's own lines to our logger. What Nest calls `log` is chatter about modules and routes. */
export function nestLogger(logger: Logger): LoggerService {
  const at =
    (level: 'debug' | 'warn' | 'error') =>
    (message: unknown, ...rest: unknown[]) => {
      const last = rest.at(-1);
      const context = typeof last === 'string' ? last : undefined;
      const shownAt = context && RETHROWING.has(context) ? 'debug' : level;
      if (typeof message === 'string') logger[shownAt]({ context }, message);
      else logger[shownAt]({ context, err: message }, 'Unexpected error');
    };
  return {
    verbose: at('debug'),
    debug: at('debug'),
    log: at('debug'),
    warn: at('warn'),
    error: at('error'),
    fatal: at('error'),
  };
}
