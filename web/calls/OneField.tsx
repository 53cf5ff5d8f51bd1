import { useId, useState } from 'react';
import { useAttempt } from './useAttempt.ts';

interface Props {
  label: string;
  action: string;
  initial?: string;
  placeholder?: string;
  maxLength?: number;
  primary?: boolean;
  /** Where it throws, the text stays and the reason is shown. */
  onSubmit: (text: string) => void;
}

export function OneField({ label, action, initial = '', primary, onSubmit, ...limits }: Props) {
  const id = useId();
  const [text, setText] = useState(initial);
  const [problem, attempt] = useAttempt();
  return (
    <form
      className="search"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(() => {
          onSubmit(text);
          setText('');
        });
      }}
    >
      <label htmlFor={id}>{label}</label>
      {/* Some browsers send what they spell-check to their makers. */}
      <input
        id={id}
        value={text}
        autoComplete="off"
        spellCheck={false}
        aria-invalid={problem !== undefined}
        aria-describedby={problem && `${id}-problem`}
        onChange={(event) => {
          setText(event.target.value);
        }}
        {...limits}
      />
      <button className={primary ? 'primary' : undefined}>{action}</button>
      {problem && (
        <p id={`${id}-problem`} className="call-problem" role="alert">
          {problem}
        </p>
      )}
    </form>
  );
}
