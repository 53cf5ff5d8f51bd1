/**
 * A workbook keeps a number and its format apart, so `007` is 7 under `000`, and a date is a count
 * of days. This gives back what was typed, in no locale, and never rounds a digit away.
 */

/** Spells the text of a number cell. */
export type Spelling = (stored: string) => string;

const DAY_MS = 86_400_000;
const NUMBER = /^(-?)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,3}))?$/i;

/** Codes that stand for the formats that ECMA-376 numbers, as far as they matter here. */
export function builtInFormat(id: number): string {
  const within = (...ranges: [number, number][]): boolean =>
    ranges.some(([first, last]) => id >= first && id <= last);
  if (within([14, 17], [27, 31], [34, 36], [50, 58])) return 'y-m-d';
  if (within([18, 18], [20, 20], [32, 32])) return 'h:m';
  if (within([19, 19], [21, 21], [33, 33], [45, 47])) return 'h:m:s';
  if (within([2, 2], [4, 4], [7, 8], [39, 40], [43, 44])) return '0.00';
  return { 9: '0%', 10: '0.00%', 22: 'y-m-d h:m' }[id] ?? 'General';
}

/** The digits either side of the point, once that has moved `shift` places to the right. */
function digitsOf(stored: string, shift: number): [sign: string, whole: string, fraction: string] {
  // 0.1 is stored as 0.10000000000000001. Other writers store long integers digit for digit.
  const shortest = /^-?\d+$/.test(stored) ? stored : String(Number(stored));
  const [, sign = '', whole = '', fraction = '', exponent = '0'] = NUMBER.exec(shortest) ?? [];
  const point = whole.length + Number(exponent) + shift;
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const cut = Math.max(0, point);
  return [sign, digits.slice(0, cut).replace(/^0+/, ''), digits.slice(cut).replace(/0+$/, '')];
}

function decimal(code: string): Spelling {
  const percent = code.includes('%');
  const [before = '', after = ''] = /e[-+]/i.test(code) ? [] : code.split('.');
  const zeros = (part: string): number => part.split('0').length - 1;
  const [width, places] = [Math.max(1, zeros(before)), zeros(after)];
  return (stored) => {
    const [sign, whole, fraction] = digitsOf(stored, percent ? 2 : 0);
    const decimals = fraction.padEnd(places, '0');
    return sign + whole.padStart(width, '0') + (decimals && `.${decimals}`) + (percent ? '%' : '');
  };
}

/** For codes such as `00000-0000`, which shape postcodes and telephone numbers. */
function masked(mask: string): Spelling {
  const [places, plain] = [mask.replace(/[^0#]/g, ''), decimal('')];
  return (stored) => {
    const digits = plain(stored).padStart(places.replace(/^#+/, '').length, '0');
    if (!/^\d+$/.test(digits) || digits.length !== places.length) return plain(stored);
    let next = 0;
    return mask.replace(/[0#]/g, () => digits.charAt(next++));
  };
}

function dateAndTime(code: string, from1904: boolean): Spelling {
  const hasTime = /[hs]/i.test(code);
  const hasDate = /[yd]/i.test(code) || !hasTime;
  return (stored) => {
    const ms = Math.round(Number(stored) * DAY_MS);
    const days = Math.floor(ms / DAY_MS);
    // Day 60 is 29 February 1900, which only spreadsheets have.
    const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 60 ? 31 : 30);
    if (ms < 0 || start + ms >= Date.UTC(10_000, 0)) return decimal('')(stored);
    const [date = '', clock = ''] = new Date(start + ms).toISOString().split('T');
    const time = clock.replace(/s/i.test(code) ? /(?:\.000)?Z/ : /(?::00\.000|\.000)?Z/, '');
    if (hasDate) return hasTime || ms % DAY_MS > 0 ? `${date} ${time}` : date;
    return String(Math.floor(ms / 3_600_000)).padStart(2, '0') + time.slice(2);
  };
}

export function spellingFor(format: string, from1904: boolean): Spelling {
  // Colours, conditions, locales and padding say nothing of the value.
  const [section = ''] = format.replace(/\[(?![hms]+\])[^\]]*\]|[_*]./gi, '').split(';');
  const code = section.replace(/"[^"]*"|\\.|General/gi, '');
  const mask = section.replace(/["\\]/g, '');
  let spell = decimal(code);
  if (/[ydhms]/i.test(code)) spell = dateAndTime(code, from1904);
  else if (/^\(?0+(?:[-/ )]+0+)+$|^\(?[0#]+(?:[ )]*-[0#]+|\) ?[0#]+)+$/.test(mask)) {
    spell = masked(mask);
  }
  return (stored) => (NUMBER.test(stored) && isFinite(parseFloat(stored)) ? spell(stored) : stored);
}
