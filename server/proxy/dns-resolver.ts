/** Answers DNS messages from private lookups, and from nothing else. */
import { answerFor } from '../../protocol/dns/answer.ts';
import type { DnsFinding } from '../../protocol/dns/finding.ts';
import { formatName, keyOfName } from '../../protocol/dns/names.ts';
import type { DnsRecord } from '../../protocol/kinds/types.ts';
import { recordType } from '../importers/dns/record-types.ts';
import { FLAG, OPT, type Query, readQuery } from './dns-query.ts';
import { CLASS_IN, type Reply, writeResponse } from './dns-response.ts';

const ANY = 255;
/** Types from here up to ANY ask for transfers, key exchanges and mail groups. */
const FIRST_META_TYPE = 128;

export type Resolver = (message: Buffer, transport: 'udp' | 'tcp') => Promise<Buffer | undefined>;

type Find = (key: string) => Promise<DnsFinding>;

async function replyTo({ flags, question, edns }: Query, find: Find): Promise<Reply> {
  if (flags & FLAG.opcode) return { status: 'NOTIMP' };
  if (edns && edns.version > 0) return { status: 'BADVERS' };
  if (!question || question.type === OPT) return { status: 'FORMERR' };
  if (question.class !== CLASS_IN && question.class !== ANY) return { status: 'REFUSED' };
  if (question.type >= FIRST_META_TYPE && question.type < ANY) return { status: 'NOTIMP' };
  const generic = `TYPE${question.type}`;
  const type = question.type === ANY ? 'ANY' : (recordType(generic)?.name ?? generic);
  const finding = await find(keyOfName(formatName(question.labels)));
  const reply = answerFor(finding, type, (flags & FLAG.recursionDesired) !== 0);
  return reply.status === 'SERVFAIL' ? { status: reply.status } : reply;
}

function withTtl(reply: Reply, ttl: number): Reply {
  const [answer, authority, additional] = [reply.answer, reply.authority, reply.additional].map(
    (records) => records?.map((record): DnsRecord => ({ ...record, ttl })),
  );
  return { ...reply, answer, authority, additional };
}

/** `ttl` replaces that of every record. */
export function resolverOver(find: Find, ttl?: number): Resolver {
  return async (message, transport) => {
    const query = readQuery(message);
    if (!query) return undefined;
    try {
      const reply = await replyTo(query, find);
      return writeResponse(query, ttl === undefined ? reply : withTtl(reply, ttl), transport);
    } catch {
      return writeResponse(query, { status: 'SERVFAIL' }, transport);
    }
  };
}
