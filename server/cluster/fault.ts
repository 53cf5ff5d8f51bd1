import { BlindfetchError } from '../../protocol/errors.ts';

/** Some part of the cluster is out of reach. It should pass by itself. */
export class ClusterFault extends BlindfetchError {
  constructor(message: string, options?: ErrorOptions) {
    super('DATASET_UNAVAILABLE', message, options);
  }
}

/** The member is gone or silent. It may have acted on the call, or may yet. */
export class Unreachable extends ClusterFault {}

export const forgotten = (): ClusterFault =>
  new ClusterFault('The journal no longer reaches that epoch.');
