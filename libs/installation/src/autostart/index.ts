export { installService, type InstallOptions, serviceStatus, uninstallService } from './autostart';
