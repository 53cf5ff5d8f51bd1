import { fragmentOf } from '../routes.ts';

export function SiteFooter() {
  return (
    <footer className="site-footer">
      <h2>What stays visible</h2>
      <p>
        Your browser encrypts each lookup, and the server answers without being able to read it. The
        server still sees your network address, which dataset you use, when and how often, and that
        lookups made with the same uploaded keys belong together. It could lie about its data, and
        it supplies this page’s code, which you have to trust. Your browser’s history keeps what you
        look up. Blindfetch has had no outside security audit.
      </p>
      <p>
        <a href={fragmentOf({ page: 'operator' })}>Operator’s page</a>
      </p>
    </footer>
  );
}
