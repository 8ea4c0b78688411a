//! A normalisation layer that a repair can set. Only a model that was loaded for tuning has these.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use burn::tensor::{Device, Tensor};

use crate::kernels::upload;

/// PyTorch's default, which timm's and transformers' ResNets keep.
pub(super) const BATCH_NORM_EPSILON: f32 = 1e-5;

/// Where the layers of a model enter theirs as they load.
pub(crate) type Dials = RefCell<Vec<Rc<Dial>>>;

pub(crate) struct Dial {
    /// The gains and then the shifts, as trained.
    pub trained: Vec<f32>,
    /// What is used in their place.
    pub value: RefCell<Tensor<1>>,
    /// A batch normalisation's mean and variance from training, each one row.
    running: Option<[Tensor<2>; 2]>,
    /// How much of those statistics comes from the batch at hand instead.
    pub batch_share: Cell<f32>,
}

impl Dial {
    /// A new one, which is entered in `dials`.
    pub(super) fn enter(
        dials: &Dials,
        trained: Vec<f32>,
        running: Option<[Vec<f32>; 2]>,
        device: &Device,
    ) -> Rc<Self> {
        let (value, width) = (upload(trained.clone(), [trained.len()], device).into(), trained.len() / 2);
        let running = running.map(|both| both.map(|own| upload(own, [1, width], device)));
        let dial = Rc::new(Self { trained, value, running, batch_share: Cell::new(0.0) });
        dials.borrow_mut().push(dial.clone());
        dial
    }

    pub fn is_batch_norm(&self) -> bool {
        self.running.is_some()
    }

    /// Batch normalisation of `[pixels, channels]`.
    pub(super) fn normalize(&self, x: Tensor<2>) -> Tensor<2> {
        let [mut mean, mut variance] = self.running.clone().expect("it is a batch normalisation");
        let share = self.batch_share.get();
        if share > 0.0 {
            let own = x.clone().mean_dim(0);
            let centred = x.clone() - own.clone();
            variance = variance * (1.0 - share) + (centred.clone() * centred).mean_dim(0) * share;
            mean = mean * (1.0 - share) + own * share;
        }
        let learned = self.value.borrow().clone().reshape([2, -1]);
        let scale = learned.clone().narrow(0, 0, 1) / (variance + BATCH_NORM_EPSILON).sqrt();
        x * scale.clone() + (learned.narrow(0, 1, 1) - mean * scale)
    }
}
