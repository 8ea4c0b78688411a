//! Moves values between the host's memory and tensors.

use burn::tensor::{Device, Tensor, TensorData};

use crate::{Error, Result};

/// Puts row-major values on a device.
pub fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Puts row-major values on a device, as a matrix with as many rows as they fill.
pub fn matrix(values: Vec<f32>, columns: usize, device: &Device) -> Tensor<2> {
    let shape = [values.len() / columns, columns];
    upload(values, shape, device)
}

/// A tensor's values, whatever they are. [`Compute::read`](crate::device::Compute::read) also checks them.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    let data = tensor.into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
    data.try_into_vec().map_err(|error| Error::Device(error.to_string()))
}
