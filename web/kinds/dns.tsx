import * as z from 'zod/mini';
import type { DnsValue } from '../../client/browser.ts';
import { formatCount } from '../format.ts';
import type { KindView } from './types.ts';

const schema = z.array(
  z.object({ name: z.string(), type: z.string(), ttl: z.number(), data: z.string() }),
);

const COLUMNS = ['Name', 'TTL', 'Class', 'Type', 'Data'];

/** The columns and their order are those of `dig`. */
function Answer({ records }: { records: DnsValue }) {
  return (
    <div className="panel">
      <table className="dns">
        <caption>Answer section: {formatCount(records.length, ['record', 'records'])}</caption>
        <thead>
          <tr>
            {COLUMNS.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {records.map(({ name, ttl, type, data }, i) => (
            <tr key={i}>
              <td className="dns-name">{name}</td>
              <td>{ttl}</td>
              <td>IN</td>
              <td className="dns-type">{type}</td>
              <td className="dns-data">{data}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const dnsView: KindView = {
  label: 'DNS',
  invitation: 'See a domain’s records without naming it.',
  keyLabel: 'Domain name',
  keyNoun: ['name', 'names'],
  sampleValue: '[{ "type": "A", "ttl": 300, "data": "192.0.2.7" }]',
  takesText: false,
  absent: {
    title: 'No records for this name',
    meaning: 'This dataset lists none under exactly this name. The live DNS may still have some.',
  },
  render(value) {
    const { data } = schema.safeParse(value);
    return data && <Answer records={data} />;
  },
};
