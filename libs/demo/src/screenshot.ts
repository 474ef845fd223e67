// Draws the wireframe of a checkout page as a PNG, before and after its redesign.
import { PNG } from 'pngjs';

const [WIDTH, HEIGHT] = [960, 600];
const [PAGE, WHITE, LINE, GREY, INK, BLUE] = [0xf3f4f6, 0xffffff, 0xdfe2e7, 0xb4bac4, 0x323843, 0x3b63e0];

type Box = [x: number, y: number, width: number, height: number, colour: number, radius?: number];

function text(x: number, y: number, width: number, colour = GREY, size = 12): Box {
  return [x, y, width, size, colour, size / 2];
}

const framed = (x: number, y: number, width: number, height: number): Box[] => [
  [x, y, width, height, LINE, 12],
  [x + 2, y + 2, width - 4, height - 4, WHITE, 10],
];

function pageOf(isRedesigned: boolean): Box[] {
  const payColour = isRedesigned ? BLUE : GREY;
  const [payX, payY, payWidth] = isRedesigned ? [624, 464, 256] : [80, 464, 150];
  return [
    [0, 0, WIDTH, HEIGHT, PAGE],
    [0, 0, WIDTH, 68, WHITE],
    [48, 18, 32, 32, BLUE, 10],
    text(94, 27, 110, INK, 14),
    ...[690, 770, 850].map((x) => text(x, 28, 58)),
    ...framed(48, 104, 520, 448),
    text(80, 136, 190, INK, 20),
    ...[186, 274, 362].flatMap((y) => [text(80, y, 96), ...framed(80, y + 22, 456, 48)]),
    ...framed(592, 104, 320, isRedesigned ? 448 : 300),
    text(624, 136, 130, INK, 20),
    ...[186, 262].flatMap((y): Box[] => [
      [624, y, 56, 56, isRedesigned ? 0xdce4fb : PAGE, 10],
      text(696, y + 10, 120, INK),
      text(696, y + 34, 70),
      text(840, y + 10, 40),
    ]),
    [624, 340, 256, 2, LINE],
    text(624, 362, 60, INK, 14),
    text(816, 362, 64, INK, 14),
    [payX, payY, payWidth, 56, payColour, isRedesigned ? 14 : 4],
    text(payX + payWidth / 2 - 44, payY + 21, 88, WHITE, 14),
  ];
}

export function screenshot(when: 'before' | 'after'): Blob {
  const image = new PNG({ width: WIDTH, height: HEIGHT });
  for (const [left, top, width, height, colour, radius = 0] of pageOf(when === 'after')) {
    for (let y = 0; y < height; y++) {
      const intoCorner = Math.max(0, radius - Math.min(y, height - 1 - y) - 0.5);
      const inset = Math.round(radius - Math.sqrt(radius ** 2 - intoCorner ** 2));
      const row = (top + y) * WIDTH + left;
      const pixel = Buffer.of(colour >> 16, colour >> 8, colour, 0xff);
      image.data.fill(pixel, 4 * (row + inset), 4 * (row + width - inset));
    }
  }
  return new Blob([PNG.sync.write(image)], { type: 'image/png' });
}
