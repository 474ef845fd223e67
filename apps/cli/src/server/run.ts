import { SERVICES } from '@holdpoint/catalogue';
import { faint, good, line, warning } from '@holdpoint/console';
import * as installation from '@holdpoint/installation';
import type { Output } from '../frame';
import { showBanner } from './banner';

const rows = (text: string, style: typeof faint) => text.split('\n').map((row) => line(style(row)));

export const up = (options: installation.RunOptions, output: Output) =>
  installation.up(options, {
    progress: (text) => output.aside({ progress: text }, rows(text, faint)),
    onTrouble: (text) => output.aside({ warning: text }, rows(text, warning)),
    onMended: (text) => output.aside({ mended: text }, [line(good(text))]),
    onReady: (started) => showBanner(output, started),
    onStopping: (signal) => output.aside({ stopping: signal }, [line(faint('Stopping…'))]),
  });

export const serve = (name: string, options: installation.RunOptions) =>
  installation.serve(
    SERVICES.find((each) => each.name === name)!,
    options,
  );
