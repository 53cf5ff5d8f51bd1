/** What a visitor types, read as `dig` would read it. */

export const COMMON_TYPES = [
  ...['A', 'AAAA', 'CAA', 'CNAME', 'DNSKEY', 'DS', 'HTTPS', 'MX', 'NAPTR', 'NS', 'PTR'],
  ...['SOA', 'SRV', 'SSHFP', 'SVCB', 'TLSA', 'TXT'],
];

function reverseName(address: string): string | undefined {
  const octets = address.split('.');
  if (octets.length === 4 && octets.every((octet) => /^\d{1,3}$/.test(octet) && +octet < 256)) {
    return `${octets.map(Number).reverse().join('.')}.in-addr.arpa`;
  }
  const url = `http://[${address}]`;
  if (!/^[0-9a-f:.]+$/i.test(address) || !URL.canParse(url)) return undefined;
  const halves = new URL(url).hostname.slice(1, -1).split('::');
  const [head = '', tail = ''] = halves.map((half) =>
    half.replace(/([0-9a-f]+):?/g, (_, group: string) => group.padStart(4, '0')),
  );
  const digits = Array.from(head.padEnd(32 - tail.length, '0') + tail);
  return `${digits.reverse().join('.')}.ip6.arpa`;
}

/** `example.org`, `example.org MX`, `dig MX example.org`, or an IP address for its reverse name. */
export function readQuestion(text: string): { name: string; type?: string } {
  const words = text
    .trim()
    .replace(/^dig\s+/, '')
    .split(/\s+/)
    .filter((word) => !/^(?:-x|-t|IN|\+[a-z]+)$/.test(word));
  const [first = '', second, third] = words;
  if (second === undefined) return { name: reverseName(first) ?? first };
  // A rarer type is known by its capitals.
  const isType = (word: string): boolean =>
    /^[A-Z][A-Z0-9]+$/.test(word) || ['ANY', ...COMMON_TYPES].includes(word.toUpperCase());
  if (third === undefined && isType(second)) return { name: first, type: second.toUpperCase() };
  if (third === undefined && isType(first)) return { name: second, type: first.toUpperCase() };
  return { name: text };
}
