//! Pictures of what a network has learned.

use std::f32::consts::TAU;

use brittle_labs_spec::reading::{Dot, LabPicture};
use brittle_tensors::matrix;
use burn::tensor::{Device, Tensor};

use crate::data::{Batch, digits};
use crate::learner::Learner;
use crate::readout::Readout;

/// The cells along each side of a decision boundary.
const GRID: usize = 48;
/// The most examples that are drawn on it.
const DOTS: usize = 150;
/// The filters of this many hidden units are drawn along each side of a square.
const FILTERS_PER_SIDE: usize = 4;

/// Draws `cells` as a grid, scaled so that its largest value has full colour.
pub fn grid(readout: &mut Readout, caption: &'static str, cells: Tensor<2>) {
    let width = cells.dims()[1];
    readout.when_read(cells, move |values, reading| {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let cells = values.iter().map(|value| (100.0 * (value / largest)).round() as i8).collect();
        reading.picture = Some(LabPicture { note: caption.into(), width, cells, dots: Vec::new() });
    });
}

/// Draws the weights of the first hidden units that read a digit, each as a tile.
pub fn filters(readout: &mut Readout, learner: &Learner) {
    let units = learner.weights()[0].clone().narrow(1, 0, FILTERS_PER_SIDE.pow(2));
    // [row of tiles, line, column of tiles, pixel]
    let tiles =
        units.reshape([digits::SIDE, digits::SIDE, FILTERS_PER_SIDE, FILTERS_PER_SIDE]).permute([2, 0, 3, 1]);
    let with_gap = |tiles: Tensor<4>, along: usize| {
        Tensor::cat(vec![tiles.clone(), tiles.narrow(along, 0, 1) * 0.0], along)
    };
    let cells = with_gap(with_gap(tiles, 1), 3).reshape([FILTERS_PER_SIDE * (digits::SIDE + 1); 2]);
    grid(readout, "The weights of 16 hidden units on the digit’s pixels: blue for, orange against.", cells);
}

/// A plane through a network's inputs, on which a decision boundary is drawn.
pub struct Plane {
    /// `[2, units]`: what the network's first layer makes of a step along each axis.
    pub first_layer: Tensor<2>,
    /// Each axis goes from minus this to plus this.
    pub reach: [f32; 2],
}

impl Plane {
    /// The plane of the first two inputs, with all others at zero.
    pub fn of_first_inputs(learner: &Learner, reach: [f32; 2]) -> Self {
        Self { first_layer: learner.weights()[0].clone().narrow(0, 0, 2), reach }
    }
}

/// Draws which of two classes wins across a plane. Some of `examples` are dots, at their first two inputs.
pub fn boundary(
    readout: &mut Readout,
    caption: &'static str,
    learner: &Learner,
    Plane { first_layer, reach }: Plane,
    examples: &Batch,
) {
    let centre = |cell: usize, axis: usize| reach[axis] * ((2 * cell + 1) as f32 / GRID as f32 - 1.0);
    let points = (0..GRID * GRID).flat_map(|at| [centre(at % GRID, 0), -centre(at / GRID, 1)]);
    let points = matrix(points.collect(), 2, &examples.x.device());
    // The pass needs no targets, so the points stand in for them.
    let scores = learner.pass_with_first_layer(first_layer, &Batch::new(points.clone(), points)).scores;
    let margin = (scores.clone().narrow(1, 1, 1) - scores.narrow(1, 0, 1)).reshape([GRID, GRID]);
    // The root keeps the edge sharp.
    grid(readout, caption, margin.clone().sign() * margin.abs().sqrt());

    let Batch { x, y, .. } = examples.first(DOTS);
    readout.when_read(Tensor::cat(vec![x.narrow(1, 0, 2), y.narrow(1, 1, 1)], 1), move |rows, reading| {
        let dot = |&[x, y, class]: &[f32; 3]| Dot {
            at: [0.5 + 0.5 * x / reach[0], 0.5 - 0.5 * y / reach[1]],
            positive: class > 0.5,
        };
        if let Some(picture) = &mut reading.picture {
            picture.dots = rows.as_chunks().0.iter().map(dot).collect();
        }
    });
}

/// Draws how a network reads the first string of a batch: a transformer's attention, or else the state at
/// each token.
pub fn reading_of_string(readout: &mut Readout, learner: &Learner, batch: &Batch) {
    let string = batch.first(1);
    if let Some(attention) = learner.pass(&string).attention {
        let caption = "The last layer’s attention on one long input: from each token (down) to each earlier \
                       one (across).";
        grid(readout, caption, attention.max_dim(1).reshape([string.tokens; 2]));
    } else {
        // With a target for every token, the pass keeps every state.
        let states = learner.pass(&Batch { y: string.x.clone(), ..string }).features;
        let caption = "Each hidden unit (down) at each token of one long input (across).";
        grid(readout, caption, states.transpose());
    }
}

/// The cosines and the sines of the discrete Fourier transform of `size` values, each `[frequencies, size]`.
pub fn fourier_basis(size: usize, device: &Device) -> [Tensor<2>; 2] {
    let angle = |at: usize| TAU * ((at / size) * (at % size) % size) as f32 / size as f32;
    [libm::cosf, libm::sinf]
        .map(|wave| matrix((0..size * size).map(|at| wave(angle(at))).collect(), size, device))
}
