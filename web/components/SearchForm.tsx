import { useId } from 'react';
import { NO_TYPING_AIDS } from './typing-aids.ts';

interface Props {
  label: string;
  value: string;
  invalid: boolean;
  onChange: (text: string) => void;
  onSubmit: (text: string) => void;
}

/** The input has no name and no typing aids, so the browser neither stores nor sends its text. */
export function SearchForm({ label, value, invalid, onChange, onSubmit }: Props) {
  const id = useId();
  return (
    <form
      className="search"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(value);
      }}
    >
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        type="search"
        dir="auto"
        value={value}
        aria-invalid={invalid}
        {...NO_TYPING_AIDS}
        onChange={(event) => {
          onChange(event.target.value);
        }}
      />
      <button type="submit" className="primary">
        Look up
      </button>
    </form>
  );
}
