import * as z from 'zod/mini';
import type { KindView } from './types.ts';

const schema = z.object({ matched: z.string(), reason: z.optional(z.string()) });

export const blocklistView: KindView = {
  label: 'Link check',
  invitation: 'Find out whether a link is known to be harmful, without showing it to anyone.',
  keyLabel: 'Link or site',
  keyNoun: ['entry', 'entries'],
  sampleValue: 'The reason, if visitors should see one',
  takesText: true,
  absent: {
    title: 'This link is not on the list',
    meaning: 'That does not show that it is safe: a list holds only what has been reported.',
  },
  render(value) {
    const { data } = schema.safeParse(value);
    return (
      data && (
        <div className="panel notice failure">
          <h2>This link is on the list</h2>
          <p>Do not open it, or enter anything there.</p>
          <p>
            Listed as <span className="mono">{data.matched}</span>
          </p>
          {data.reason !== undefined && <p>Reason given: {data.reason}</p>}
        </div>
      )
    );
  },
  page: () => import('./blocklist/LinkPage.tsx'),
};
