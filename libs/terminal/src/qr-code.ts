/** On a terminal it sets its own colours, since a scanner needs dark on light. */
export async function qrCode(url: string): Promise<string> {
  const { toString } = await import('qrcode');
  const hasColour = process.stdout.isTTY && !process.env.NO_COLOR;
  return hasColour
    ? toString(url, { type: 'terminal', small: true })
    : toString(url, { type: 'utf8', margin: 2 });
}
