//! A third subject, to show what one costs. A model writes down the notes of melodies that are played out of
//! tune, and is scored by its share of wrong notes. It is registered in [`command`], and no shared code knows
//! of it.

use std::fs;

use anyhow::{Context, Result};
use brittle::driver::{Clue, DataRequest, Driver, Evaluator, LoadedData, Planned, Registered, RunContext};
use brittle_base::data::{DataRef, Source, Tags};
use brittle_base::draw::Draws;
use brittle_base::model::ModelCard;
use brittle_eval::compare::Compared;
use brittle_eval::condition::{Condition, Outcome};
use brittle_eval::experiment::{Experiment, ExperimentError, LinkFormat, StoredExperiment, Subject};
use brittle_eval::export::Exported;
use brittle_eval::metric::{Aggregate, Metric, Score};
use brittle_eval::report::{Report, Reported, plain};
use brittle_eval::run::{Damage, NoDetails, Run, Scored};
use brittle_eval::summary::Summary;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Melodies;

/// The only perturbation, which moves each note by up to this many hundredths of a semitone either way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Detune {
    cents: u32,
}

/// An option of the experiment, and its flag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
struct Listening {
    /// Count a note as right if it is a semitone off
    #[arg(long)]
    lenient: bool,
}

impl Subject for Melodies {
    const ID: &str = "melodies";
    const NOUN: &str = "tune";
    const LINK: LinkFormat = LinkFormat { letter: 'm', newest: 1, page: Some("melodies.html") };
    type Options = Listening;
    type Perturbation = Detune;
    type Stored = StoredExperiment<Listening, Detune>;

    fn default_experiment() -> Experiment<Self> {
        let data = DataRef::new(Source::Builtin, "tunes", Default::default(), "1".into());
        Experiment::new(model("nearest-note").model, data, Listening::default())
    }

    fn conditions(experiment: &Experiment<Self>) -> Result<Vec<Condition>, ExperimentError> {
        let condition = |&Detune { cents }: &Detune| match cents {
            1..=1200 => Ok(Condition::new(&format!("detune/{cents}"), &format!("Detuning by {cents} cents"))),
            _ => Err(ExperimentError::refused("detune takes 1 to 1200 cents.")),
        };
        experiment.perturbations.iter().map(condition).collect()
    }
}

/// A tune's notes, as MIDI numbers them, and those that the model heard under each condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Transcription {
    item: String,
    tags: Tags,
    notes: Vec<i32>,
    heard: Vec<Vec<i32>>,
}

static NOTE_ERROR_RATE: Metric = Metric {
    id: "note_error_rate",
    label: "Note error rate",
    aggregate: Aggregate::Ratio,
    is_share: true,
    higher_is_better: false,
};

impl Scored for Melodies {
    type ItemResult = Transcription;
    type RunDetails = NoDetails;

    fn item_id(result: &Transcription) -> &str {
        &result.item
    }

    fn metrics(_: &Run<Self>) -> &'static [&'static Metric] {
        static METRICS: [&Metric; 1] = [&NOTE_ERROR_RATE];
        &METRICS
    }

    fn outcome(run: &Run<Self>, result: &Transcription, condition: usize, _: &Metric) -> Outcome {
        let allowed = u32::from(run.experiment.options.lenient);
        let pairs = result.notes.iter().zip(&result.heard[condition]);
        let errors = pairs.filter(|(note, heard)| note.abs_diff(**heard) > allowed).count();
        Outcome::Scored(Score { value: errors as f64, weight: result.notes.len() as f64 })
    }

    fn check_results(run: &Run<Self>) -> Result<(), Damage> {
        let conditions = run.conditions().len();
        let damaged = run.results().find(|result| result.heard.len() != conditions);
        damaged.map_or(Ok(()), |result| Err(Damage::Item(result.item.clone(), "it lacks a condition")))
    }

    fn tags(result: &Transcription) -> &Tags {
        &result.tags
    }
}

impl Reported for Melodies {
    type Tally = ();
    type Analysis = ();

    fn new_tally(_: &Run<Self>) {}

    fn analyse(_: &Report<Self>, summary: Summary<Self>) -> Summary<Self> {
        plain::describe(summary)
    }
}

impl Compared for Melodies {}

impl Exported for Melodies {}

/// `nearest-note` rounds each pitch, and `flat-ear` rounds it down.
fn model(id: &str) -> ModelCard {
    let card = serde_json::json!({"model": {"id": id, "revision": "1"}, "note": "", "files": []});
    serde_json::from_value(card).unwrap()
}

struct Listener {
    experiment: Experiment<Melodies>,
    tunes: Vec<Transcription>,
}

impl Driver for Melodies {
    type Flags = Listening;
    type Data = Vec<Transcription>;
    type Work = Listener;

    fn recognises(clue: Clue) -> bool {
        matches!(clue, Clue::Data("tunes"))
    }

    fn load_data(_: &mut Experiment<Self>, _: DataRequest) -> Result<LoadedData<Self::Data>> {
        let tune = |number: i32| Transcription {
            item: format!("tune-{number}"),
            tags: [("register".into(), if number < 20 { "low" } else { "high" }.into())].into(),
            notes: (0..5 + number % 7).map(|beat| 40 + number + beat * 5 % 12).collect(),
            heard: Vec::new(),
        };
        Ok((0..40).map(tune).collect::<Vec<_>>().into())
    }

    fn apply_flags(experiment: &mut Experiment<Self>, flags: &Listening) -> Result<()> {
        experiment.options.lenient |= flags.lenient;
        Ok(())
    }

    fn parse_perturbations(text: &str, _: &Experiment<Self>, _: &Self::Data) -> Result<Vec<Detune>> {
        let cents = text.strip_prefix("detune:cents=").context("Write detune:cents=N.")?.parse()?;
        Ok(vec![Detune { cents }])
    }

    fn built_in_models() -> Vec<ModelCard> {
        vec![model("nearest-note"), model("flat-ear")]
    }

    fn plan(experiment: Experiment<Self>, _: &ModelCard, tunes: &Self::Data) -> Result<Planned<Self>> {
        let tunes = experiment.sample(tunes, |tune| &tune.item);
        Ok(Planned {
            run: Run::new(experiment.clone(), tunes.len(), NoDetails {}),
            item_ids: tunes.iter().map(|tune| tune.item.clone()).collect(),
            columns: ["register".into()].into(),
            work: Listener { experiment, tunes },
        })
    }

    async fn evaluator<'a>(
        mut work: Listener,
        context: RunContext<'a, Self>,
    ) -> Result<impl Evaluator<Self> + 'a> {
        work.tunes.drain(..context.first);
        Ok(work)
    }
}

impl Evaluator<Melodies> for Listener {
    async fn step(&mut self) -> Result<Option<Vec<Transcription>>> {
        let Experiment { model, perturbations, seed, .. } = &self.experiment;
        let round = if model.id == "flat-ear" { f64::floor } else { f64::round };
        for tune in &mut self.tunes {
            for cents in [0].into_iter().chain(perturbations.iter().map(|detune| detune.cents)) {
                let mut draws = Draws::new(*seed, &tune.item, "detune");
                let mut offset = || (draws.below(2 * cents as usize + 1) as f64 - f64::from(cents)) / 100.0;
                tune.heard
                    .push(tune.notes.iter().map(|&note| round(f64::from(note) + offset()) as i32).collect());
            }
        }
        Ok(Some(std::mem::take(&mut self.tunes)).filter(|tunes| !tunes.is_empty()))
    }
}

/// What `brittle` prints for a command line, once it has this subject too.
fn command(line: &str) -> Result<String> {
    let mut subjects = brittle::subjects::all();
    subjects.push(Registered::of::<Melodies>());
    brittle::execute(&line.split(' ').collect::<Vec<_>>(), &subjects)
}

fn json(line: &str) -> Value {
    serde_json::from_str(&command(&format!("{line} --json")).unwrap()).unwrap()
}

const RUN: &str = "run --data tunes --device cpu --perturb detune:cents=40 --perturb detune:cents=100";

#[test]
fn it_is_run_and_judged_by_its_own_metric_and_its_link_gives_the_same() {
    let report = json(RUN);
    let rate =
        |condition: usize| report["conditions"][condition]["metrics"]["note_error_rate"].as_f64().unwrap();
    // Within half a semitone no note is misheard. Within a whole one, half of them are.
    assert!(rate(0) == 0.0 && rate(1) == 0.0 && (rate(2) - 0.5).abs() < 0.1, "{report}");
    assert!(report["finding"].as_str().unwrap().starts_with("Detuning by 100 cents raised note error rate"));
    assert_eq!(report["weaknesses"].as_array().unwrap().len(), 1);
    assert_eq!(json(&format!("{RUN} --lenient"))["conditions"][2]["delta"], 0.0);

    let link = report["link"].as_str().unwrap();
    assert!(link.contains("/melodies.html#m1."));
    assert_eq!(json(&format!("run {link} --device cpu")), report);
    assert_eq!(command("run --lenient").unwrap_err().to_string(), "--lenient is for melodies.");
}

#[test]
fn it_is_compared_sliced_exported_reopened_and_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().display();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let files = format!("--report {out}/run.json --csv {out}/results.csv --items-csv {out}/items.csv");
    let files = format!("{files} --samples {out}/samples.jsonl --charts {out}");
    let report = json(&format!("{RUN} --model nearest-note --model flat-ear --slice register {files}"));
    let finding = report["comparison"]["finding"].as_str().unwrap();
    assert!(finding.starts_with("flat-ear scored") && finding.contains("under “Detuning by 40 cents”"));
    assert_eq!(report["slices"][1]["table"]["rows"].as_array().unwrap().len(), 2);
    assert!(read("results.csv").contains("tunes,left_out,note_error_rate,note_error_rate_low"));
    assert_eq!(read("items.csv").lines().count(), 1 + 2 * 40 * 3);
    assert_eq!(read("samples.jsonl").lines().count(), 2 * 40);
    assert!(read("comparison.svg").contains("Note error rate of each run"));
    assert_eq!(json(&format!("report {out}/run.json --slice register")), report);

    let mut stopped: Value = serde_json::from_str(&read("run.json")).unwrap();
    stopped["others"][0]["results"].as_array_mut().unwrap().truncate(7);
    fs::write(folder.path().join("run.json"), stopped.to_string()).unwrap();
    assert_eq!(json(&format!("run --resume {out}/run.json --device cpu --slice register")), report);
}
