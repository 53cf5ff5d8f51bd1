import { explain } from '../failures.ts';

export function FailureNotice({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const { title, advice, detail, invitesRetry } = explain(error);
  return (
    <div className="panel notice failure" role="alert">
      <h2>{title}</h2>
      <p>{advice}</p>
      {detail && <p className="notice-detail">{detail}</p>}
      {invitesRetry && onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
