// What the options that every command has come to.
import type { Result } from '@holdpoint/console';
import * as credentials from '@holdpoint/credentials';
import { Output } from '@holdpoint/terminal';
import type { Command } from 'commander';

export const dataOf = (command: Command) => command.optsWithGlobals<{ data?: string }>().data;

export const connect = (command: Command, tokenName: credentials.TokenName = 'adminToken') =>
  credentials.connect(dataOf(command), tokenName);

export const outputOf = (command: Command): Output =>
  new Output(command.optsWithGlobals<{ json?: boolean }>().json ?? false);

export const printResult = (command: Command, { data, lines }: Result): void =>
  outputOf(command).result(data, lines);
