// Payment cards: an issuer's prefix and length, and a check digit that adds up.
import type { Scan } from '../scan';
import { eachMatch, endOf } from '../search';

/** In one piece, or grouped as on a card. A part of a longer number, name or path is none. */
const NUMBER =
  /(?<![\w./-])[2-6]\d{3}(?:\d{10,12}|([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w/]|[.-]\w)/g;
/** Visa, Mastercard, Discover, JCB and UnionPay; American Express; Diners Club. */
const ISSUED =
  /^(?:(?=\d{16}$)(?:4|5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720|6011|64[4-9]|6[25]|35[2-8])|3[47]\d{13}$|3[068]\d{12}$)/;

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

export function findCardNumbers(scan: Scan): void {
  eachMatch(scan.text, NUMBER, (match) => {
    const digits = match[0].replace(/\D/g, '');
    if (ISSUED.test(digits) && passesLuhn(digits)) scan.add(match.index, endOf(match), 'card-number');
  });
}
