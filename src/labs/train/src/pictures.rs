//! Pictures of what a network has learned.

use std::f32::consts::TAU;

use brittle_labs_spec::frame::{Dot, LabPicture};
use burn::tensor::{Device, Tensor};

use crate::data::{Batch, digits};
use crate::dice::matrix;
use crate::learner::Learner;
use crate::readout::Readout;

/// The cells along each side of a decision boundary.
const GRID: usize = 48;
/// The most examples that are drawn on it.
const DOTS: usize = 150;

/// A grid, scaled so that its largest value has full colour.
pub fn grid(readout: &mut Readout, note: &'static str, cells: Tensor<2>) {
    let width = cells.dims()[1];
    readout.then(cells, move |own, reading| {
        let largest = own.iter().fold(f32::MIN_POSITIVE, |most, cell| most.max(cell.abs()));
        let cells = own.iter().map(|cell| (100.0 * (cell / largest)).round() as i8).collect();
        reading.picture = Some(LabPicture { note: note.into(), width, cells, dots: Vec::new() });
    });
}

/// The weights of the first sixteen units that read a digit.
pub fn filters(readout: &mut Readout, learner: &Learner) {
    let (side, layer) = (digits::SIDE, learner.weights[0].clone());
    let tiles = layer.narrow(1, 0, 16).reshape([side, side, 4, 4]).permute([2, 0, 3, 1]);
    let apart = |tiles: Tensor<4>, along: usize| {
        Tensor::cat(vec![tiles.clone(), tiles.narrow(along, 0, 1) * 0.0], along)
    };
    let note = "The weights of 16 hidden units on the digit’s pixels: blue for, orange against.";
    grid(readout, note, apart(apart(tiles, 1), 3).reshape([4 * (side + 1); 2]));
}

/// Which of two classes wins as the first two inputs go from `-reach` to `reach`, with the others at zero.
pub fn boundary(
    readout: &mut Readout,
    note: &'static str,
    learner: &Learner,
    (shown, reach): (&Batch, [f32; 2]),
) {
    let device = shown.x.device();
    let place = |cell: usize, axis: usize| reach[axis] * ((2 * cell + 1) as f32 / GRID as f32 - 1.0);
    let plane = (0..GRID * GRID).flat_map(|at| [place(at % GRID, 0), -place(at / GRID, 1)]);
    let x = matrix(plane.collect(), 2, &device);
    // Only the first two rows of the first layer meet anything but zero.
    let mut cut = learner.clone();
    cut.weights[0] = cut.weights[0].clone().narrow(0, 0, 2);
    let scores = cut.pass(&Batch::new(x.clone(), x)).scores;
    let margin = (scores.clone().narrow(1, 1, 1) - scores.narrow(1, 0, 1)).reshape([GRID, GRID]);
    // The root keeps the edge sharp.
    grid(readout, note, margin.clone().sign() * margin.abs().sqrt());
    let Batch { x, y, .. } = shown.first(DOTS);
    readout.then(Tensor::cat(vec![x.narrow(1, 0, 2), y.narrow(1, 1, 1)], 1), move |own, reading| {
        let dot = |&[x, y, class]: &[f32; 3]| Dot {
            at: [0.5 + 0.5 * x / reach[0], 0.5 - 0.5 * y / reach[1]],
            positive: class > 0.5,
        };
        reading
            .picture
            .iter_mut()
            .for_each(|picture| picture.dots = own.as_chunks().0.iter().map(dot).collect());
    });
}

/// For the first example of a batch of strings: a transformer's attention, or else the state at each token.
pub fn inside(readout: &mut Readout, learner: &Learner, batch: &Batch) {
    let one = batch.first(1);
    match learner.pass(&one).attention {
        Some(attention) => {
            let note = "The last layer’s attention on one long input: from each token (down) to each earlier one (across).";
            grid(readout, note, attention.max_dim(1).reshape([one.tokens; 2]));
        }
        None => {
            let states = learner.pass(&Batch { y: one.x.clone(), ..one }).features;
            grid(
                readout,
                "Each hidden unit (down) at each token of one long input (across).",
                states.transpose(),
            );
        }
    }
}

/// The cosines and the sines of the discrete Fourier transform of `size` values, each `[frequencies, size]`.
pub fn waves(size: usize, device: &Device) -> [Tensor<2>; 2] {
    let angle = |at: usize| TAU * ((at / size) * (at % size) % size) as f32 / size as f32;
    [libm::cosf, libm::sinf]
        .map(|wave| matrix((0..size * size).map(|at| wave(angle(at))).collect(), size, device))
}
