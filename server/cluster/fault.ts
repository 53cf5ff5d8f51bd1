import { BlindfetchError } from '../../protocol/errors.ts';

/** Some part of the cluster is out of reach. It should pass by itself. */
export class ClusterFault extends BlindfetchError {
  constructor(message: string, options?: ErrorOptions) {
    super('DATASET_UNAVAILABLE', message, options);
  }
}

export const forgotten = (): ClusterFault =>
  new ClusterFault('The journal no longer reaches that epoch.');
