export { type ServeOptions, serveProxy } from './serve';
