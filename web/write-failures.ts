/** What an operator is told when signing in or writing fails. */
import { BlindfetchError, messageOf } from '../protocol/errors.ts';
import { explain, type Failure } from './failures.ts';
import { asSentence } from './format.ts';

export function explainToOperator(error: unknown): Failure {
  const cause = asSentence(messageOf(error));
  const failure = (title: string, advice: string): Failure => ({
    title,
    advice,
    invitesRetry: false,
  });
  switch (error instanceof BlindfetchError ? error.code : undefined) {
    case 'UNAUTHORIZED':
      return failure(
        'That token is wrong',
        'Use the value that BLINDFETCH_ADMIN_TOKEN had when the server started.',
      );
    case 'READ_ONLY':
      return failure('This server is read-only', cause);
    case 'INVALID_KEY':
    case 'INVALID_VALUE':
    case 'MESSAGE_TOO_LARGE':
    case 'OUT_OF_MEMORY':
    case 'STORE_FULL':
      return failure('Nothing was changed', cause);
    case 'NETWORK':
    case 'HTTP_ERROR':
    case 'OVERLOADED':
    case 'DATASET_UNKNOWN':
    case 'DATASET_UNAVAILABLE':
      return explain(error);
    default:
      return failure('The request failed', cause);
  }
}
