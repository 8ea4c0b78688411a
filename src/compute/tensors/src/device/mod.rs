//! Chooses a device, checks it, and turns its faults into errors.
//!
//! WebGPU skips a kernel that fails and returns whatever its buffer held, which would pass for
//! a drop in accuracy. So every device takes a known-answer test, and all work is guarded.

#[cfg_attr(not(feature = "gpu"), path = "no_adapter.rs")]
mod adapter;
mod self_test;

use brittle_base::device::{DeviceChoice, DeviceInfo};
use burn::tensor::{Device, Tensor};

use self::adapter::Adapter;
use crate::{Error, Result};

/// The most values in an activation of text on a GPU. That is 32 MiB: a quarter of what WebGPU lets a phone
/// bind, and little enough work for a weak one.
const GPU_TEXT_VALUES: usize = 1 << 23;
const GPU_BATCH_TOKENS: usize = 8192;
const CPU_BATCH_TOKENS_PER_THREAD: usize = 1536;
/// The most values in an activation of pictures on a GPU. That is 96 MiB, which a phone can still bind.
const GPU_PICTURE_VALUES: usize = 3 << 23;
const GPU_BATCH_PICTURES: usize = 64;
const CPU_PICTURE_VALUES_PER_THREAD: usize = 1 << 21;
const CPU_BATCH_PICTURES_PER_THREAD: usize = 32;

/// A device that has passed its known-answer test.
#[derive(Clone)]
pub struct Compute {
    device: Device,
    info: DeviceInfo,
    /// `None` on the CPU.
    adapter: Option<Adapter>,
}

impl Compute {
    /// Opens a device. burn lets a process open its GPU only once, so clone the result.
    pub async fn open(choice: DeviceChoice) -> Result<Self> {
        match choice {
            DeviceChoice::Cpu => Self::cpu("as chosen").await,
            DeviceChoice::Gpu => Self::gpu(true).await,
            DeviceChoice::Auto => match Self::gpu(false).await {
                Ok(gpu) => Ok(gpu),
                Err(Error::NoGpu(why)) => Self::cpu(&format!("because {why}")).await,
                Err(_) => Self::cpu("because the GPU failed its known-answer test").await,
            },
        }
    }

    async fn cpu(why: &str) -> Result<Self> {
        let info = DeviceInfo { gpu: false, description: format!("the CPU, {why}") };
        Self { device: Device::flex(), info, adapter: None }.tested().await
    }

    async fn gpu(allow_software: bool) -> Result<Self> {
        let (adapter, device, description) = Adapter::open(allow_software).await?;
        Self { device, info: DeviceInfo { gpu: true, description }, adapter: Some(adapter) }.tested().await
    }

    async fn tested(self) -> Result<Self> {
        self.guard(self_test::run(&self)).await?;
        Ok(self)
    }

    /// Which device this is, and why.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// burn's device, for making tensors. Work on it belongs inside [`guard`](Self::guard).
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The most tokens in one batch, if each has up to `widest` values at any point of a pass.
    pub fn batch_tokens(&self, widest: usize) -> usize {
        if self.info.gpu {
            (GPU_TEXT_VALUES / widest).min(GPU_BATCH_TOKENS)
        } else {
            CPU_BATCH_TOKENS_PER_THREAD * brittle_cpu::threads()
        }
    }

    /// The most pictures in one batch, if each has up to `widest` values at any point of a pass.
    pub fn batch_pictures(&self, widest: usize) -> usize {
        if self.info.gpu {
            (GPU_PICTURE_VALUES / widest).clamp(1, GPU_BATCH_PICTURES)
        } else {
            let per_thread = (CPU_PICTURE_VALUES_PER_THREAD / widest).clamp(1, CPU_BATCH_PICTURES_PER_THREAD);
            per_thread * brittle_cpu::threads()
        }
    }

    /// Hands the work so far to the GPU, without waiting for it.
    pub fn flush(&self) -> Result<()> {
        self.device.flush().map_err(|error| Error::Device(error.to_string()))
    }

    /// Runs `work`, and fails if the GPU reported any error during it.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(adapter) = &self.adapter else { return work.await };
        adapter.guard(work).await
    }

    /// The values of each part in turn. Taking finished tensors means that all their work is queued before
    /// the first wait.
    pub async fn read_all<const D: usize>(&self, parts: Vec<Tensor<D>>) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for part in parts {
            values.extend(self.read(part).await?);
        }
        Ok(values)
    }

    /// Brings a tensor back, and fails unless every value is finite.
    pub async fn read<const D: usize>(&self, tensor: Tensor<D>) -> Result<Vec<f32>> {
        let values = crate::read(tensor).await?;
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Error::NotFinite) }
    }
}
