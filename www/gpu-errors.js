// wgpu panics on a `GPUInternalError` (wgpu#9914). That would end the engine before it could fall back on the
// CPU, and lose the cause. So such an error reaches it as a validation error with the same message.

/** @typedef {{message: string}} GpuError */

/** Does nothing in a browser without WebGPU. */
export function disguiseInternalGpuErrors() {
  const [device, event, internal, validation] = [
    "GPUDevice",
    "GPUUncapturedErrorEvent",
    "GPUInternalError",
    "GPUValidationError",
  ].map((name) => Reflect.get(self, name));
  if (!internal) return;

  /** @param {GpuError | null} error */
  const disguised = (error) =>
    error && error instanceof internal ? new validation(`Internal error: ${error.message}`) : error;

  const pop = device.prototype.popErrorScope;
  device.prototype.popErrorScope = function () {
    return pop.call(this).then(disguised);
  };
  const uncaptured = Object.getOwnPropertyDescriptor(event.prototype, "error")?.get;
  Object.defineProperty(event.prototype, "error", {
    get() {
      return disguised(uncaptured?.call(this));
    },
  });
}
