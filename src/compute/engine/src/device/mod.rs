//! Chooses a device, checks it, and turns its faults into errors.
//!
//! WebGPU skips a kernel that fails and returns whatever its buffer held, which would pass for
//! a drop in accuracy. So every device takes a known-answer test, and all work is guarded.

#[cfg_attr(not(feature = "gpu"), path = "no_adapter.rs")]
mod adapter;
mod self_test;

use brittle_base::device::{DeviceChoice, DeviceInfo};
use brittle_text::message::CPU_STEP_QUERIES;
use burn::tensor::{Device, Tensor};

use self::adapter::Adapter;
use crate::{Error, Result};

/// A device that has passed its test.
#[derive(Clone)]
pub struct Compute {
    device: Device,
    info: DeviceInfo,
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

    /// For making tensors. Work on it belongs inside [`guard`](Self::guard).
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// How many queries to gather before reporting.
    pub(crate) fn queries_per_step(&self) -> usize {
        if self.info.gpu { 96 } else { CPU_STEP_QUERIES * brittle_cpu::threads() }
    }

    /// The most tokens in one batch, if each has up to `widest` values. On a GPU, no activation may
    /// pass 32 MiB: a quarter of what WebGPU lets a phone bind, and little enough work for a weak one.
    pub(crate) fn batch_tokens(&self, widest: usize) -> usize {
        if self.info.gpu { ((1 << 23) / widest).min(8192) } else { 1536 * brittle_cpu::threads() }
    }

    /// The most pictures in one batch, if each has up to `widest` values. On a GPU, no activation may pass
    /// 96 MiB, which a phone can still bind.
    pub(crate) fn batch_pictures(&self, widest: usize) -> usize {
        if self.info.gpu {
            ((3 << 23) / widest).clamp(1, 64)
        } else {
            ((1 << 21) / widest).clamp(1, 32) * brittle_cpu::threads()
        }
    }

    /// How many pictures to gather before reporting.
    pub(crate) fn pictures_per_step(&self, batch: usize) -> usize {
        if self.info.gpu { 6 * batch } else { 2 * batch }
    }

    /// Hands the work so far to the GPU, without waiting for it.
    pub(crate) fn flush(&self) -> Result<()> {
        self.device.flush().map_err(|error| Error::Device(error.to_string()))
    }

    /// Runs `work`, and fails if the GPU reported any error during it.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(adapter) = &self.adapter else { return work.await };
        adapter.guard(work).await
    }

    /// The values of each part in turn. Every part is on its way before any is read.
    pub(crate) async fn read_all<const D: usize>(&self, parts: Vec<Tensor<D>>) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for part in parts {
            values.extend(self.read(part).await?);
        }
        Ok(values)
    }

    /// Brings a tensor back, and fails unless every value is finite.
    pub async fn read<const D: usize>(&self, tensor: Tensor<D>) -> Result<Vec<f32>> {
        let data = tensor.into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
        let values: Vec<f32> = data.try_into_vec().map_err(|error| Error::Device(error.to_string()))?;
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Error::NotFinite) }
    }
}
