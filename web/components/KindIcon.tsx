const TABLE = 'M4 5h16v14H4zM4 10h16M10 10v9';

const PATHS = new Map([
  ['wikipedia', 'M12 7c-2-2-5-2-8-2v13c3 0 6 0 8 2 2-2 5-2 8-2V5c-3 0-6 0-8 2v13'],
  ['dns', 'M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18'],
  ['bitcoin', 'M7 6h7a3 3 0 0 1 0 6H9h6a3 3 0 0 1 0 6H7M9 6v12M10 3v3M14 3v3M10 18v3M14 18v3'],
  ['blocklist', 'M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4'],
  ['certificates', 'M6 9a6 6 0 1 0 12 0A6 6 0 1 0 6 9M9 14.5L8 21l4-2 4 2-1-6.5'],
  ['files', 'M6 3h8l5 5v13H6zM14 3v5h5M11 12l4 2.5-4 2.5z'],
  ['calls', 'M5 4h4l2 5-2.5 1.5q1.5 3.5 5 5L15 13l5 2v4l-1 1C11 20 4 13 4 5z'],
]);

export function KindIcon({ kind }: { kind: string }) {
  return (
    <svg className="kind-icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS.get(kind) ?? TABLE} />
    </svg>
  );
}
