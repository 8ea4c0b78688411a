//! Opens a WebGPU adapter, and watches it for errors.

use std::sync::{Arc, OnceLock};

use burn::tensor::Device;
use burn_wgpu::{WgpuInitError, wgpu};

use crate::{Error, Result};

/// How much of a driver's error, which can be very long, the user is shown.
const FAULT_LINES: usize = 3;

#[derive(Clone)]
pub(super) struct Adapter {
    device: wgpu::Device,
    /// The first error that the adapter reported. No result after it can be trusted.
    fault: Arc<OnceLock<String>>,
}

impl Adapter {
    /// Returns the adapter, burn's device on it, and its description for the user.
    pub async fn open(allow_software: bool) -> Result<(Self, Device, String)> {
        let opened = Device::wgpu_options().init_with_setup_async().await;
        let (device, setup) = opened.map_err(|error| {
            Error::NoGpu(match error {
                WgpuInitError::AdapterUnavailable { .. } | WgpuInitError::UnsupportedGraphicsApi { .. } => {
                    "this system offers no GPU adapter".into()
                }
                other => format!("its GPU could not be opened ({})", shortened(&other.to_string())),
            })
        })?;
        let info = setup.adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        if is_software && !allow_software {
            return Err(Error::NoGpu("the only GPU adapter is emulated in software, which is slower".into()));
        }

        let fault = Arc::new(OnceLock::new());
        let recorded = Arc::clone(&fault);
        setup.device.on_uncaptured_error(Arc::new(move |error| {
            recorded.get_or_init(|| error.to_string());
        }));
        let description = match (is_software, info.name.as_str()) {
            (true, _) => "WebGPU, emulated in software".into(),
            (false, "") => "the GPU, through WebGPU".into(),
            (false, name) => format!("the GPU ({name}), through WebGPU"),
        };
        Ok((Self { device: setup.device, fault }, device, description))
    }

    /// Runs `work` inside error scopes, and fails if the adapter has reported any error.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

        let scopes = [Internal, OutOfMemory, Validation].map(|filter| self.device.push_error_scope(filter));
        let result = work.await;
        let popped: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        for error in popped {
            if let Some(error) = error.await {
                self.fault.get_or_init(|| error.to_string());
            }
        }
        match self.fault.get() {
            Some(fault) => Err(Error::Device(shortened(fault))),
            None => result,
        }
    }
}

fn shortened(error: &str) -> String {
    error.lines().take(FAULT_LINES).collect::<Vec<_>>().join(" ")
}
