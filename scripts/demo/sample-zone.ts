import { createHash } from 'node:crypto';

export const SAMPLE_RECORDS = 2 ** 14;

const ORIGIN = 'example.com.';
/** The documentation ranges of RFC 5737. IPv6 addresses come from RFC 3849's. */
const NETWORKS = ['192.0.2', '198.51.100', '203.0.113'];
const TTLS = [60, 300, 3600, 86400];

const FIRST_WORDS = ['amber', 'brisk', 'cedar', 'dusky', 'early', 'frosty', 'golden', 'hazel'];
const SECOND_WORDS = ['badger', 'comet', 'falcon', 'harbour', 'lantern', 'meadow', 'otter', 'pier'];
const NAMES = FIRST_WORDS.flatMap((first) => SECOND_WORDS.map((second) => `${first}-${second}`));

const APEX = [
  '@ 3600 IN SOA ns1 hostmaster 1 7200 900 1209600 300',
  '@ 86400 IN NS ns1',
  '@ 86400 IN NS ns2',
  '@ 3600 IN A 192.0.2.1',
  '@ 3600 IN AAAA 2001:db8::1',
  '@ 3600 IN MX 10 mail',
  '@ 3600 IN TXT "A generated sample, not the real example.com"',
  '@ 3600 IN CAA 0 issue "ca.example"',
  'ns1 86400 IN A 192.0.2.53',
  'ns2 86400 IN A 198.51.100.53',
  'mail 3600 IN A 203.0.113.25',
  'www 300 IN CNAME @',
  'blog 300 IN CNAME www',
  '_imaps._tcp 3600 IN SRV 0 1 993 mail',
  '*.apps 300 IN A 203.0.113.80',
  'lab 86400 IN NS ns.lab',
  'ns.lab 86400 IN A 198.51.100.54',
  'xn--bcher-kva 3600 IN A 192.0.2.80',
];

/** Whole numbers below a bound, from a stream that the seed alone decides. */
function seededDraws(seed: string): (bound: number) => number {
  let count = 0;
  return (bound) =>
    createHash('sha256').update(`${seed}/${count++}`).digest().readUInt32BE() % bound;
}

/** A host's address comes first, so a zone cut at any record has no dangling alias. */
function hostRecords(host: string): string[] {
  const draw = seededDraws(host);
  const ttl = TTLS[draw(TTLS.length)] ?? 0;
  const group = () => (1 + draw(0xffff)).toString(16);
  const records = [`${host} ${ttl} IN A ${NETWORKS[draw(NETWORKS.length)] ?? ''}.${1 + draw(254)}`];
  if (draw(2) === 0) records.push(`${host} ${ttl} IN AAAA 2001:db8:${group()}::${group()}`);
  if (draw(4) === 0) records.push(`${host} ${ttl} IN MX ${10 * (1 + draw(3))} mail`);
  if (draw(4) === 0) records.push(`${host} ${ttl} IN TXT "v=spf1 a mx -all"`);
  if (draw(3) === 0) records.push(`www.${host} ${ttl} IN CNAME ${host}`);
  if (draw(8) === 0) records.push(`_sip._tcp.${host} ${ttl} IN SRV 10 ${draw(100)} 5060 ${host}`);
  return records;
}

/** An RFC 1035 zone file of made-up records, the same on every run. */
export function sampleZone(): string {
  const records = [...APEX];
  for (let number = 1; records.length < SAMPLE_RECORDS; number++) {
    records.push(...NAMES.flatMap((name) => hostRecords(`${name}-${number}`)));
  }
  return [`$ORIGIN ${ORIGIN}`, ...records.slice(0, SAMPLE_RECORDS), ''].join('\n');
}
