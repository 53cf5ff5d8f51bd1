import * as z from 'zod/mini';
import { bitcoinKeys } from '../../protocol/kinds/bitcoin.ts';
import { formatCount } from '../format.ts';
import type { KindView } from './types.ts';

const schema = z.object({ satoshis: z.string().check(z.regex(/^\d{1,30}$/)) });

const SATOSHIS_PER_BTC = 100_000_000n;

function formatBtc(satoshis: bigint): string {
  const fraction = String(satoshis % SATOSHIS_PER_BTC).padStart(8, '0');
  return `${(satoshis / SATOSHIS_PER_BTC).toLocaleString('en')}.${fraction}`;
}

function Amount({ address, satoshis }: { address: string; satoshis: bigint }) {
  return (
    <div className="panel amount">
      <h2>{address}</h2>
      <p className="amount-btc">
        {formatBtc(satoshis)} <span>BTC</span>
      </p>
      <p>{formatCount(satoshis, ['satoshi', 'satoshis'])}</p>
      <p className="amount-caveat">The amount in this dataset, not a live balance.</p>
    </div>
  );
}

export const bitcoinView: KindView = {
  label: 'Bitcoin',
  invitation: 'Check an address without revealing it.',
  keyLabel: 'Bitcoin address',
  keyNoun: ['address', 'addresses'],
  sampleValue: '{ "satoshis": "5000" }',
  takesText: false,
  absent: {
    title: 'This address is not in the data',
    meaning:
      'The address is valid, but this dataset has no entry for it. That does not show that it ' +
      'is empty or unused.',
  },
  render(value, key) {
    const { data } = schema.safeParse(value);
    const address = bitcoinKeys.normalise(key, {});
    return data && <Amount address={address} satoshis={BigInt(data.satoshis)} />;
  },
};
