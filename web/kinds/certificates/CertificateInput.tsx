import { useEffect, useId, useState } from 'react';
import { NO_TYPING_AIDS } from '../../components/typing-aids.ts';

interface Props {
  text: string;
  onChange: (text: string) => void;
  onFile: (file: File) => void;
  onText: (text: string) => void;
}

/** The whole window takes a drop, since a browser opens a file that misses its target. */
function useDrop(onFile: (file: File) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const events = ['dragover', 'dragleave', 'drop'] as const;
    const handle = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setOver(event.type === 'dragover');
      const [file] = event.dataTransfer.files;
      if (event.type === 'drop' && file) onFile(file);
    };
    for (const name of events) addEventListener(name, handle);
    return () => {
      for (const name of events) removeEventListener(name, handle);
    };
  }, [onFile]);
  return over;
}

export function CertificateInput({ text, onChange, onFile, onText }: Props) {
  const id = useId();
  const over = useDrop(onFile);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onText(text);
      }}
    >
      <label className={over ? 'drop-zone over' : 'drop-zone'}>
        <strong>Drop a certificate here, or choose a file</strong>
        <span>PEM or DER. The file stays on this device.</span>
        <input
          type="file"
          className="unseen"
          onChange={({ target }) => {
            const file = target.files?.[0];
            if (file) onFile(file);
            // The same file can then be chosen again.
            target.value = '';
          }}
        />
      </label>
      <div className="field audit-paste">
        <label htmlFor={id}>Or paste one, or a SHA-256 hash</label>
        <textarea
          id={id}
          rows={2}
          value={text}
          placeholder="-----BEGIN CERTIFICATE-----"
          {...NO_TYPING_AIDS}
          onChange={(event) => {
            onChange(event.target.value);
          }}
        />
        <button type="submit" className="primary">
          Check
        </button>
      </div>
    </form>
  );
}
