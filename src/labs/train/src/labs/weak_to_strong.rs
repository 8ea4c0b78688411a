//! Students of a teacher that sees digits through haze, or only in part.

use brittle_base::stats::Paired;
use brittle_labs_spec::setting::Settings;
use brittle_tensors::Result;
use brittle_tensors::device::Compute;
use brittle_tensors::training::UpdateRule;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::{Batch, Minibatches, Splits, digits, one_hot};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::Perceptron;
use crate::pictures;
use crate::readout::{Readout, note};

const TEACHER_EXAMPLES: usize = 2000;
const STUDENT_EXAMPLES: usize = 3000;
const TEST_SIZE: usize = 1000;
/// How many of a student's examples its training loss and accuracy are measured on.
const MEASURED_EXAMPLES: usize = 500;
const TEACHER_WIDTH: usize = 32;
const TEACHER_STEPS: usize = 300;
const TEACHER_RULE: UpdateRule = UpdateRule::adam_w(0.005, 0.0);
const BATCH: usize = 128;
/// How often the teacher is asked for each label, each time through new haze.
const VOTES: usize = 10;
/// The share of the gap that is recovered is not given for a gap that is smaller than this.
const SMALLEST_GAP: f32 = 0.05;

struct WeakToStrong {
    /// On the teacher's labels, on those that pass the filter, and on the true ones.
    students: [Student; 3],
    measurer: Measurer,
    validation: Batch,
    test: Batch,
    teacher_accuracy: Tensor<1>,
    /// `[1, pixels]`, with a one for each pixel that the teacher sees.
    sight: Tensor<2>,
}

struct Student {
    learner: Learner,
    train: Batch,
    minibatches: Minibatches,
}

/// The teacher's commonest answer for one digit. A tie goes to the higher label.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Majority {
    votes: usize,
    label: usize,
}

impl Majority {
    fn of(answers: &[f32]) -> Self {
        let count = |&label: &f32| Self {
            votes: answers.iter().filter(|&&answer| answer == label).count(),
            label: label as usize,
        };
        answers.iter().map(count).max().expect("the teacher was asked")
    }
}

fn learner(rng: &TensorRng, name: &str, width: usize) -> Learner {
    let weights = Perceptron::PLAIN.weights(&mut rng.named(name), &[digits::PIXELS, width, digits::CLASSES]);
    Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights)
}

fn trained_teacher(examples: &Batch, rng: &TensorRng) -> Learner {
    let mut teacher = learner(rng, "teacher", TEACHER_WIDTH);
    let mut minibatches = Minibatches::new(rng);
    for _ in 0..TEACHER_STEPS {
        teacher.learn(&minibatches.next(examples, BATCH), TEACHER_RULE);
    }
    teacher
}

/// Unlike other labs, this reads from the device as it starts: the teacher's votes decide the students' sets.
pub async fn start(settings: &Settings, rng: &TensorRng, compute: &Compute) -> Result<impl Trial + use<>> {
    let difficulty = digits::Difficulty { positions: 2, noise: settings.number("noise") };
    let draw_set = |name: &str, count: usize| digits::batch(rng, name, count, difficulty);
    let truly_labelled = draw_set("train", STUDENT_EXAMPLES);
    let test = draw_set("test", TEST_SIZE);

    let seen_pixels = settings.number("sight") * digits::PIXELS as f64;
    let ranks = rng.named("sight").order(digits::PIXELS);
    let sight = ranks.into_iter().map(|rank| f32::from((rank as f64) < seen_pixels));
    let sight = matrix(sight.collect(), digits::PIXELS, &rng.device);
    let mut haze = rng.named("haze");
    let mut as_teacher_sees = |set: &Batch| {
        let hazy = set.x.clone() + haze.matrix(set.x.dims(), settings.number("haze") as f32);
        Batch::new(hazy * sight.clone(), set.y.clone())
    };
    let teacher = trained_teacher(&as_teacher_sees(&draw_set("lessons", TEACHER_EXAMPLES)), rng);

    // [examples, VOTES]
    let answers =
        (0..VOTES).map(|_| teacher.pass(&as_teacher_sees(&truly_labelled)).scores.argmax(1).float());
    let answers = compute.read(Tensor::cat(answers.collect(), 1)).await?;
    let majorities: Vec<_> = answers.chunks(VOTES).map(Majority::of).collect();
    let labels: Vec<_> = majorities.iter().map(|majority| majority.label).collect();
    let weakly_labelled =
        Batch::new(truly_labelled.x.clone(), one_hot(&labels, digits::CLASSES, &rng.device));
    let needed_votes = (settings.number("agreement") * VOTES as f64).round() as usize;
    // The first always passes, so that the set is never empty.
    let passed: Vec<_> =
        (0..majorities.len()).filter(|&row| row == 0 || majorities[row].votes >= needed_votes).collect();
    let filtered = weakly_labelled.pick(&passed);

    let untrained = learner(rng, "weights", settings.whole("width"));
    let student = |train| Student { learner: untrained.clone(), train, minibatches: Minibatches::new(rng) };
    let test_in_sight = Batch::new(test.x.clone() * sight.clone(), test.y.clone());
    Ok(WeakToStrong {
        students: [weakly_labelled, filtered, truly_labelled].map(student),
        measurer: Measurer::new(&untrained, rng),
        teacher_accuracy: teacher.hits_on(&test_in_sight).mean(),
        validation: draw_set("validation", VALIDATION_SIZE),
        test,
        sight,
    })
}

/// Notes how far a student has come from the teacher's accuracy to the ceiling, which true labels give.
fn gap_recovered(readout: &mut Readout, teacher_accuracy: Tensor<1>, ceiling: Tensor<1>) {
    readout.when_read(Tensor::cat(vec![teacher_accuracy, ceiling], 0), |accuracies, reading| {
        let &[teacher, ceiling] = accuracies else { unreachable!("two values were read") };
        if ceiling - teacher >= SMALLEST_GAP {
            let gained = reading.values["test_accuracy"] - f64::from(teacher);
            note(reading, "gap_recovered", gained / f64::from(ceiling - teacher));
        }
    });
}

impl Trial for WeakToStrong {
    fn step(&mut self, _: u32, settings: &Settings) {
        for Student { learner, train, minibatches } in &mut self.students {
            learner.learn(&minibatches.next(train, BATCH), adam(settings));
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |student: &Student| {
            let train = &student.train.first(MEASURED_EXAMPLES);
            let splits = Splits { train, validation: &self.validation, test: &self.test };
            self.measurer.measure_digits(&student.learner, splits, with_pictures)
        };
        let [mut plain, mut filtered, ceiling] = self.students.each_ref().map(measure);
        let [plain_hits, filtered_hits, ceiling_hits] =
            self.students.each_ref().map(|student| student.learner.hits_on(&self.test));
        let ceiling_accuracy = ceiling_hits.mean();
        for readout in [&mut plain, &mut filtered] {
            gap_recovered(readout, self.teacher_accuracy.clone(), ceiling_accuracy.clone());
        }
        filtered.when_read(Tensor::cat(vec![plain_hits, filtered_hits], 1), |hits, reading| {
            let mut pairs = Paired::default();
            hits.chunks(2).for_each(|pair| pairs.add(pair[0] > 0.5, pair[1] > 0.5));
            note(reading, "filter_p", pairs.p());
        });

        let mut teacher = Readout::default();
        teacher.value("test_accuracy", self.teacher_accuracy.clone());
        if with_pictures {
            let pixels = self.sight.clone().reshape([digits::SIDE; 2]);
            pictures::grid(&mut teacher, "The pixels that the teacher sees.", pixels);
        }
        vec![plain, filtered, ceiling, teacher]
    }
}
