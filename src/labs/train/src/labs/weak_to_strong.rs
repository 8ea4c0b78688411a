//! Students of a teacher that sees digits through haze, or only in part.

use brittle_base::stats::Paired;
use brittle_engine::Result;
use brittle_engine::device::Compute;
use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::{Batch, Deck, digits, one_hot};
use crate::descent::Rule;
use crate::dice::{TensorRng, matrix};
use crate::learner::{Learner, Loss, hits};
use crate::nets::Perceptron;
use crate::pictures;
use crate::readout::{Readout, note};
use crate::traces::{Tracer, VALIDATION};

/// The teacher's examples, the students', and the test's.
const SIZES: [usize; 3] = [2000, 3000, 1000];
const TEACHER_WIDTH: usize = 32;
const TEACHER_STEPS: usize = 300;
const BATCH: usize = 128;
/// How often the teacher is asked for each label.
const ASKED: usize = 10;
/// No share is given of a gap that is smaller.
const SMALLEST_GAP: f32 = 0.05;

struct WeakToStrong {
    /// On the teacher's labels, on those that pass the filter, and on the true ones.
    students: [(Learner, Batch, Deck); 3],
    tracer: Tracer,
    validation: Batch,
    test: Batch,
    teacher_accuracy: Tensor<1>,
    /// A row with a one for each pixel that the teacher sees.
    sight: Tensor<2>,
}

fn learner(dice: &TensorRng, name: &str, width: usize) -> Learner {
    let weights = Perceptron::PLAIN.weights(&mut dice.named(name), &[digits::PIXELS, width, digits::CLASSES]);
    Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights)
}

/// How often the commonest answer is given, and which it is.
fn majority(answers: &[usize]) -> (usize, usize) {
    let count = |&label: &usize| (answers.iter().filter(|&&own| own == label).count(), label);
    answers.iter().map(count).max().expect("the teacher was asked")
}

pub async fn start(settings: &Settings, dice: &TensorRng, compute: &Compute) -> Result<impl Trial + use<>> {
    let style = digits::Style { places: 2, noise: settings.number("noise") };
    let set = |name: &str, count: usize| digits::batch(dice, name, count, style);
    let [lessons, pool, test] = [set("lessons", SIZES[0]), set("train", SIZES[1]), set("test", SIZES[2])];
    let seen = settings.number("sight") * digits::PIXELS as f64;
    let sight =
        dice.named("sight").order(digits::PIXELS).into_iter().map(|rank| f32::from((rank as f64) < seen));
    let sight = matrix(sight.collect(), digits::PIXELS, &dice.device);
    let mut haze = dice.named("haze");
    let mut glimpse = |set: &Batch| {
        let hazy = set.x.clone() + haze.matrix(set.x.dims(), settings.number("haze") as f32);
        Batch::new(hazy * sight.clone(), set.y.clone())
    };
    let (mut teacher, mut deck, lessons) =
        (learner(dice, "teacher", TEACHER_WIDTH), Deck::new(dice), glimpse(&lessons));
    for _ in 0..TEACHER_STEPS {
        teacher.learn(&deck.deal(&lessons, BATCH), Rule::AdamW { rate: 0.005, decay: 0.0 });
    }

    let answers = (0..ASKED).map(|_| teacher.pass(&glimpse(&pool)).scores.argmax(1).float());
    let answers = compute.read(Tensor::cat(answers.collect(), 1)).await?;
    let answers = Vec::from_iter(answers.into_iter().map(|own| own as usize));
    let votes: Vec<_> = answers.chunks(ASKED).map(majority).collect();
    let labels = Vec::from_iter(votes.iter().map(|&(_, label)| label));
    let weak = Batch::new(pool.x.clone(), one_hot(&labels, digits::CLASSES, &dice.device));
    let needed = (settings.number("agreement") * ASKED as f64).round() as usize;
    // The first always passes, so that the set is never empty.
    let passed = Vec::from_iter((0..votes.len()).filter(|&at| votes[at].0 >= needed || at == 0));
    let filtered = weak.pick(&passed);
    let in_sight = Batch::new(test.x.clone() * sight.clone(), test.y.clone());

    let student = learner(dice, "weights", settings.whole("width"));
    Ok(WeakToStrong {
        students: [weak, filtered, pool].map(|set| (student.clone(), set, Deck::new(dice))),
        tracer: Tracer::new(&student, dice),
        teacher_accuracy: hits(teacher.pass(&in_sight).scores, &test.y).mean(),
        validation: set("validation", VALIDATION),
        test,
        sight,
    })
}

impl Trial for WeakToStrong {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.students
            .iter_mut()
            .for_each(|(learner, set, deck)| learner.learn(&deck.deal(set, BATCH), adam(settings)));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let [plain, filtered, ceiling] =
            self.students.each_ref().map(|(learner, ..)| hits(learner.pass(&self.test).scores, &self.test.y));
        let ends = Tensor::cat(vec![self.teacher_accuracy.clone(), ceiling.mean()], 0);
        let measure = |(learner, set, _): &(Learner, Batch, Deck)| {
            self.tracer.measure_digits(
                learner,
                [&set.first(500), &self.validation, &self.test],
                with_pictures,
            )
        };
        let mut readouts: Vec<_> = self.students.iter().map(measure).collect();
        for readout in &mut readouts[..2] {
            readout.then(ends.clone(), |ends, reading| {
                if ends[1] - ends[0] >= SMALLEST_GAP {
                    let gained = reading.values["test_accuracy"] - f64::from(ends[0]);
                    note(reading, "gap_recovered", gained / f64::from(ends[1] - ends[0]));
                }
            });
        }
        readouts[1].then(Tensor::cat(vec![plain, filtered], 1), |hits, reading| {
            let mut pairs = Paired::default();
            hits.chunks(2).for_each(|pair| pairs.add(pair[0] > 0.5, pair[1] > 0.5));
            note(reading, "filter_p", pairs.p());
        });
        let teacher = readouts.push_mut(Readout::default());
        teacher.value("test_accuracy", self.teacher_accuracy.clone());
        if with_pictures {
            pictures::grid(
                teacher,
                "The pixels that the teacher sees.",
                self.sight.clone().reshape([digits::SIDE; 2]),
            );
        }
        readouts
    }
}
