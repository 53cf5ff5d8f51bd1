/** Flags that several commands share. */
import { InvalidArgumentError, Option } from 'commander';

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const power = /^2\^(\d+)$/.exec(text)?.[1];
    const value = power ? 2 ** Number(power) : /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const dataOption = (): Option =>
  new Option('--data <dir>', 'the folder that holds the datasets').default('data');

export const jsonOption = (): Option => new Option('--json', 'print results as JSON');

export const schemeOption = (): Option =>
  new Option('--scheme <name>', 'the lookup scheme: auto or spiral').default('auto');

export const threadsOption = (description: string): Option =>
  new Option('--threads <count>', description).argParser(wholeNumber(1, 1024));

export const quickOption = (): Option =>
  new Option('--quick', 'fetch one part only; the rare value that has more is an error');
