export { playDemo } from './demo';
