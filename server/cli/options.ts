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

/** From the environment alone, since other users can see a command's arguments. */
export function adminToken(): string | undefined {
  const token = process.env.BLINDFETCH_ADMIN_TOKEN?.trim();
  return token === '' ? undefined : token;
}

export const dataOption = (): Option =>
  new Option('--data <dir>', 'the folder that holds the datasets').default('data');

export const jsonOption = (): Option => new Option('--json', 'print results as JSON');

export const schemeOption = (): Option =>
  new Option('--scheme <name>', 'the lookup scheme: auto, spiral or pantheon').default('auto');

export const threadsOption = (description: string): Option =>
  new Option('--threads <count>', description).argParser(wholeNumber(1, 1024));

export const quickOption = (): Option =>
  new Option('--quick', 'fetch one part only; the rare value that has more is an error');
