/** Whether a host's name or address, as a URL or a setting spells it, is surely this machine. */
export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/.test(host);
