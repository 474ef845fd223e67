export { agrees } from './agrees';
export { openBrowser } from './browser';
export { openConsole } from './console';
export { canAsk, Output } from './output';
export { Progress } from './progress';
export { qrCode } from './qr-code';
export { askSecret } from './secret-prompt';
