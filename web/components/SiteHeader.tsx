import type { DatasetSummary } from '../../client/browser.ts';
import { inDisplayOrder, titleOf } from '../kinds/index.ts';
import { fragmentOf, type Route } from '../routes.ts';

/** With more pages than this, the home page alone lists them. */
const MAX_LINKS = 8;

export function SiteHeader({ route, datasets }: { route: Route; datasets: DatasetSummary[] }) {
  const families = inDisplayOrder(datasets);
  const listed = route.page !== 'home' && families.length > 1 && families.length <= MAX_LINKS;
  const compares = families.some((family) => family.length > 1);
  const open = route.page === 'dataset' ? route.dataset : undefined;
  return (
    <header className="site-header">
      <a className="brand" href={fragmentOf({ page: 'home' })}>
        <svg viewBox="0 0 32 32" aria-hidden="true">
          <rect width="32" height="32" rx="8" />
          <path d="M7 13q9 10 18 0M10 16l-2.5 4M16 18v4.5M22 16l2.5 4" />
        </svg>
        Blindfetch
      </a>
      {(listed || compares) && (
        <nav aria-label="Pages">
          {listed && (
            <a className="to-all" href={fragmentOf({ page: 'home' })}>
              Datasets
            </a>
          )}
          {listed &&
            families.map((family) => (
              <a
                key={family[0].name}
                className="to-one"
                href={fragmentOf({ page: 'dataset', dataset: family[0].name })}
                aria-current={family.some(({ name }) => name === open) ? 'page' : undefined}
              >
                {titleOf(family[0])}
              </a>
            ))}
          {compares && (
            <a
              href={fragmentOf({ page: 'playground' })}
              aria-current={route.page === 'playground' ? 'page' : undefined}
            >
              Playground
            </a>
          )}
        </nav>
      )}
    </header>
  );
}
