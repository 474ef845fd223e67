const REGION = /^( *)(#|--) BEGIN generated ([a-z ]+)\n.*?^ *\2 END generated\n/gms;

/** Replaces what stands between each `BEGIN generated NAME` comment and its `END generated`, indented as they are. */
export function withRegions(file: string, text: string, regions: Record<string, string[]>): string {
  const missing = new Set(Object.keys(regions));
  const filled = text.replace(REGION, (whole, indent: string, comment: string, name: string) => {
    if (!missing.delete(name)) return whole;
    const lines = [`${comment} BEGIN generated ${name}`, ...regions[name]!, `${comment} END generated`];
    return lines.map((line) => `${line && indent + line}\n`).join('');
  });
  if (missing.size > 0)
    throw new Error(
      `${file} has lost its comments "BEGIN generated ${[...missing][0]}" and "END generated". Put them back.`,
    );
  return filled;
}

export const indented = (lines: string[]) => lines.map((line) => `  ${line}`);
