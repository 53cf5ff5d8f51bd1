import { fingerprintOf, keyOf } from '../../client/calls/identity.ts';

export function Fingerprint({ card }: { card: string }) {
  return <p className="fingerprint">{fingerprintOf(keyOf(card))}</p>;
}
