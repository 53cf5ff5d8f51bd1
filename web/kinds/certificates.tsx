import * as z from 'zod/mini';
import type { KindView } from './types.ts';

const schema = z.object({ sha256: z.string(), falsePositiveRate: z.number() });

export const certificatesView: KindView = {
  label: 'Certificate audit',
  invitation: 'Check that a certificate is on record, without revealing which site it is for.',
  keyLabel: 'Certificate or SHA-256 hash',
  keyNoun: ['hash', 'hashes'],
  sampleValue: 'A set needs no value',
  takesText: true,
  absent: {
    title: 'Not in the set',
    meaning: 'The set has no record of it. It may be newer than the set, or outside its scope.',
  },
  render(value) {
    const { data } = schema.safeParse(value);
    return (
      data && (
        <div className="panel notice">
          <h2>{data.falsePositiveRate > 0 ? 'Probably in the set' : 'In the set'}</h2>
          <p className="mono">{data.sha256}</p>
        </div>
      )
    );
  },
  page: () => import('./certificates/AuditPage.tsx'),
};
