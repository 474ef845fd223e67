export { serveProxy } from './serve';
