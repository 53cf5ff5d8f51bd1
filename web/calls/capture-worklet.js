/* global AudioWorkletProcessor, registerProcessor */

/** Cuts its input into frames. With no input it makes silent ones, at the same pace. */
class Capture extends AudioWorkletProcessor {
  constructor({ processorOptions }) {
    super();
    this.frame = new Float32Array(processorOptions.samples);
    this.filled = 0;
  }

  process([[input]], [[output]]) {
    for (let i = 0; i < output.length; i++) {
      this.frame[this.filled++] = input ? input[i] : 0;
      if (this.filled < this.frame.length) continue;
      this.port.postMessage(this.frame);
      this.filled = 0;
    }
    return true;
  }
}

registerProcessor('capture', Capture);
