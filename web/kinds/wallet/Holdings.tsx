import { memo } from 'react';
import { formatCount } from '../../format.ts';
import { bitcoinView } from '../bitcoin.tsx';
import { AddressTable } from './AddressTable.tsx';
import { Amount } from './Amount.tsx';
import { loneAddress } from './input.ts';
import { distinctRows, type Scan, totalOf } from './scan.ts';

const { absent, keyNoun } = bitcoinView;

const NO_ENTRY =
  'An address with no entry may never have been used, or may have been spent: this data cannot ' +
  'tell which.';

/** Memoised, so that typing does not render the tables again. */
export const Holdings = memo(function Holdings({ scan }: { scan: Scan }) {
  const { wallet } = scan;
  const rows = distinctRows(scan);
  const held = rows.filter(({ satoshis }) => satoshis !== undefined);
  const rest = rows.filter(({ satoshis }) => satoshis === undefined);
  const scanned = formatCount(rows.length, keyNoun);

  const lone = loneAddress(wallet);
  if (lone !== undefined) {
    if (held.length > 0) return <Amount heading={lone} satoshis={totalOf(scan)} />;
    return (
      <div className="panel notice">
        <h2>{absent.title}</h2>
        <p>{absent.meaning}</p>
      </div>
    );
  }

  const others = rest.length > 0 && (
    <div className="wallet-rest">
      <p>{NO_ENTRY}</p>
      <details>
        <summary>{formatCount(rest.length, keyNoun)} with no entry</summary>
        <AddressTable label="Addresses with no entry" wallet={wallet} rows={rest} />
      </details>
    </div>
  );
  if (held.length === 0) {
    return (
      <div className="panel notice">
        <h2>Nothing in the data for {scanned}</h2>
        {others}
      </div>
    );
  }
  return (
    <div className="wallet-total">
      <Amount heading={`Total in ${held.length} of ${scanned} scanned`} satoshis={totalOf(scan)}>
        <AddressTable label="Addresses with an entry" wallet={wallet} rows={held} />
        {others}
      </Amount>
    </div>
  );
});
