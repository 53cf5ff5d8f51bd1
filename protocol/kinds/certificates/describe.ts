/** What a person knows a certificate by. */
import { hex } from '@scure/base';
import { childrenOf, contentOf, damaged, type Element, firstElement, Tag } from './der.ts';
import type { Certificate } from './x509.ts';

/** The common name, the organisation and its unit, in order of preference. */
const NAME_ATTRIBUTES = ['550403', '55040a', '55040b'];
const ALTERNATIVE_NAMES = '551d11';
const DNS_NAME = 0x82;
const UTC_TIME = 0x17;
/** TeletexString and BMPString. The other string types read as UTF-8. */
const ENCODINGS = new Map([
  [0x14, 'latin1'],
  [0x1e, 'utf-16be'],
]);

export interface Description {
  subject: string | undefined;
  issuer: string | undefined;
  notBefore: Date;
  notAfter: Date;
}

const textOf = ({ tag, content }: Element): string =>
  new TextDecoder(ENCODINGS.get(tag)).decode(content);

function nameOf(name: Element): string | undefined {
  const attributes = new Map(
    childrenOf(name)
      .flatMap((set) => childrenOf(set, Tag.set))
      .map((attribute) => {
        const [type, value] = childrenOf(attribute);
        return [hex.encode(contentOf(type, Tag.identifier)), value && textOf(value)];
      }),
  );
  return NAME_ATTRIBUTES.map((type) => attributes.get(type)).find(Boolean);
}

function firstHost({ extensions }: Certificate): string | undefined {
  const names = extensions.get(ALTERNATIVE_NAMES);
  const host = names && childrenOf(firstElement(names)).find(({ tag }) => tag === DNS_NAME);
  return host && textOf(host);
}

/** RFC 5280, section 4.1.2.5: a year of two digits lies from 1950 to 2049. */
function dateOf(time: Element | undefined): Date {
  const text = time ? textOf(time) : '';
  const century = time?.tag !== UTC_TIME ? '' : text < '50' ? '20' : '19';
  const fields = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)Z$/;
  const date = new Date((century + text).replace(fields, '$1-$2-$3T$4:$5:$6Z'));
  if (Number.isNaN(date.getTime())) throw damaged();
  return date;
}

export function describeCertificate(certificate: Certificate): Description {
  const [from, to] = childrenOf(certificate.validity);
  return {
    subject: nameOf(certificate.subject) ?? firstHost(certificate),
    issuer: nameOf(certificate.issuer),
    notBefore: dateOf(from),
    notAfter: dateOf(to),
  };
}
