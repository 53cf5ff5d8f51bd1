import type { BlocklistValue, LookupResult } from '../../../client/browser.ts';
import { canonicalise } from '../../../protocol/kinds/blocklist/canonical.ts';
import { formsOf } from '../../../protocol/kinds/blocklist/forms.ts';
import { hashedKey } from '../../../protocol/kinds/blocklist/index.ts';
import { formatCount } from '../../format.ts';

const SHOWN_CHARS = 200;

const shortened = (text: string): string =>
  text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text;

/** How the link was read. All of it is text: nothing here can be clicked, or fetched. */
export function LinkForms({ link, result }: { link: string; result: LookupResult }) {
  if (hashedKey(link.trim()) !== undefined) return null;
  const url = canonicalise(link);
  const forms = formsOf(url, true);
  const matched = result.found ? (result.value as BlocklistValue).matched : undefined;
  return (
    <div className="link-forms">
      <h3>Where it points</h3>
      <p className="mono link-target">
        <strong>{url.host}</strong>
        {shortened(url.path + url.query)}
      </p>
      {/(?:^|\.)xn--/.test(url.host) && (
        <p className="field-note">
          This name has letters from outside the English alphabet, which can imitate another name.
        </p>
      )}
      <details>
        <summary>The verdict covers {formatCount(forms.length, ['form', 'forms'])} of it</summary>
        <ul>
          {forms.map((form) => (
            <li key={form}>
              <span className="mono">{shortened(form)}</span>{' '}
              {form === matched && <span className="badge bad">Listed</span>}
            </li>
          ))}
        </ul>
        <p className="field-note">
          Every check sends the same number of queries, so the server cannot tell a long link from a
          short one. The link is never opened, so a redirect or a short link is not followed.
        </p>
      </details>
    </div>
  );
}
