// Runs the suite as published. It imports `globSync`, which Node 20 lacks and no scenario calls, so that name is lent.
import { register } from 'node:module';

const inline = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const fs = inline("export * from 'node:fs'; export const globSync = undefined;");
register(
  inline(`export const resolve = (name, context, next) =>
    next(name === 'fs' && context.parentURL.endsWith('/conformance/dist/index.js') ? ${JSON.stringify(fs)} : name, context);`),
);
await import('@modelcontextprotocol/conformance/dist/index.js');
