export function Examples({ keys, onPick }: { keys: string[]; onPick: (key: string) => void }) {
  if (keys.length === 0) return null;
  return (
    <div className="examples" role="group" aria-label="Examples">
      <span aria-hidden="true">Try</span>
      {keys.map((key, i) => (
        <button
          key={i}
          type="button"
          onClick={() => {
            onPick(key);
          }}
        >
          {key}
        </button>
      ))}
    </div>
  );
}
