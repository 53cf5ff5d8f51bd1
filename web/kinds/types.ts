import type { ReactElement } from 'react';
import type { Noun } from '../format.ts';

/** How the app presents one kind of dataset. */
export interface KindView {
  label: string;
  /** What a visitor can do with such a dataset. */
  invitation: string;
  /** The label of the search box. */
  keyLabel: string;
  /** What the dataset's size counts, in the singular and the plural. */
  keyNoun: Noun;
  /** Shows an operator how a value is written. */
  sampleValue: string;
  /** Whether a value may be plain text as well as JSON. */
  takesText: boolean;
  absent: { title: string; meaning: string };
  /** Undefined where the value, which the server chose, lacks this kind's shape. */
  render(value: unknown, key: string): ReactElement | undefined;
}
