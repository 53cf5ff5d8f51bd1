import { PageHeading } from '../components/PageHeading.tsx';
import { fragmentOf } from '../routes.ts';

export function MissingPage({ name }: { name: string }) {
  return (
    <>
      <PageHeading tab="No such dataset">No such dataset</PageHeading>
      <p className="lead">
        This server has none named “{name}”.{' '}
        <a href={fragmentOf({ page: 'home' })}>See what it offers</a>.
      </p>
    </>
  );
}
