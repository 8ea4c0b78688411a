//! Random crops and flips.

use crate::{Filter, Noise, Picture};

impl Picture {
    /// A part of 8% to 100% of the area and up to 4:3 either way, at the picture's size and mirrored half
    /// of the time. Those are torchvision's ranges; a side that would not fit is cut to the picture's.
    pub fn random_view(&self, noise: &mut Noise) -> Self {
        let area = noise.between(0.08, 1.0) * (self.width * self.height) as f32;
        let aspect_ratio = libm::powf(4.0 / 3.0, noise.between(-1.0, 1.0));
        let side = |squared: f32, longest: usize| (squared.sqrt().round() as usize).clamp(1, longest);
        let width = side(area * aspect_ratio, self.width);
        let height = side(area / aspect_ratio, self.height);
        let left = noise.below(self.width - width + 1);
        let top = noise.below(self.height - height + 1);
        let is_mirrored = noise.below(2) == 1;
        let part = Self::from_fn(width, height, |x, y| {
            self.at(left + if is_mirrored { width - 1 - x } else { x }, top + y)
        });
        part.resize(self.width, self.height, Filter::Bilinear)
    }
}
