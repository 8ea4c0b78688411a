//! Perturbs raw pictures, for `tests/fixtures/compare_corruptions.py`.
//!
//! `corrupt ID LEVEL SIZE [SEED]` reads RGB squares of `SIZE` pixels from standard input until it ends, and
//! writes each to standard output. Last, it writes the mean milliseconds for one to standard error.

use std::error::Error;
use std::io::{self, BufRead, Read, Write};
use std::time::{Duration, Instant};

use brittle_pixels::perturb::{ApplyToImage, ImagePerturbation};
use brittle_pixels::{Noise, Picture};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [id, level, size, rest @ ..] = &arguments[..] else {
        return Err("usage: corrupt ID LEVEL SIZE [SEED]".into());
    };
    let perturbation = ImagePerturbation::find(id).ok_or("no perturbation has this id")?;
    let ApplyToImage::Pixels(apply) = perturbation.apply else {
        return Err("it needs a model or a scene".into());
    };
    let level = perturbation.levels.iter().position(|id| id == level).ok_or("it has no such level")?;
    let size: usize = size.parse()?;
    let seed: u32 = rest.first().map_or(Ok(0), |seed| seed.parse())?;
    if size < 8 {
        return Err("the least size is 8".into());
    }
    let mut picture = Picture::from_fn(size, size, |_, _| [0; 3]);
    let mut input = io::stdin().lock();
    let mut output = io::stdout().lock();
    let mut count = 0;
    let mut spent = Duration::ZERO;
    while !input.fill_buf()?.is_empty() {
        input.read_exact(&mut picture.rgb)?;
        #[allow(clippy::disallowed_methods, reason = "this never runs as wasm")]
        let start = Instant::now();
        let changed = apply(&picture, level, &mut Noise::new(seed, &count.to_string(), id));
        spent += start.elapsed();
        count += 1;
        output.write_all(&changed.rgb)?;
    }
    eprintln!("{:.3}", 1000.0 * spent.as_secs_f64() / f64::from(count.max(1)));
    Ok(output.flush()?)
}
