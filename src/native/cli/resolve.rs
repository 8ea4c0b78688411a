//! From the flags that describe an experiment to the experiment, its items and its models.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use brittle_core::data::Source;
use brittle_core::data::mapping::Mapping;
use brittle_core::experiment::Experiment;
use brittle_core::export::{self, Opened};
use brittle_core::format::quote;
use brittle_core::item::Item;
use brittle_core::link;
use brittle_core::model::{ModelCard, ModelRef, Precision};
use brittle_core::perturb::Spec;
use brittle_core::plan::Plan;
use brittle_core::probe::{Medium, Method, USUAL};
use brittle_core::query::Scoring;
use brittle_core::report::Warning;
use brittle_image::plan::{SMALL_CNN, small_cnn};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::data::{self, Loaded, MapArgs};

/// What is asked, apart from whom.
#[derive(clap::Args)]
pub struct Setup {
    /// A link from the page, or an experiment or report as JSON
    #[arg(value_name = "LINK|FILE.json")]
    pub experiment: Option<String>,
    /// A set from `brittle list`; a CSV, TSV, JSON, JSON Lines, xlsx or Parquet file; images, as
    /// a folder, a zip archive, a labels.csv or one file; or hf://datasets/OWNER/NAME/PATH on the Hub
    #[arg(long, value_name = "NAME|PATH")]
    pub data: Option<String>,
    #[command(flatten)]
    pub map: MapArgs,
    /// A perturbation to compare with the baseline; repeat the flag for several, join them with + for a
    /// chain, or give `all` for the full stress test
    #[arg(long, value_name = "ID[:key=value,…]")]
    pub perturb: Vec<String>,
    /// A probe that explains or foretells a drop; may be repeated, or be `default`, `all` or `none`
    #[arg(long, value_name = "ID")]
    pub probe: Vec<String>,
    /// A remedy or a test-time repair to try under every condition; may be repeated, or be `none`
    #[arg(long, value_name = "ID")]
    pub repair: Vec<String>,
    /// Use a seeded random sample of this many items [default: all, or 60 scenes in the default run on images]
    #[arg(long, value_name = "N")]
    pub limit: Option<u32>,
    /// Seeds the sample and every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u32>,
    /// What is compared to find the answer to a multiple-choice question [default: letter]
    #[arg(long, value_parser = one_of(Scoring::ALL.map(|scoring| (scoring.id(), scoring))))]
    pub scoring: Option<Scoring>,
    /// Put this many solved examples from the data before each question [default: 0]
    #[arg(long, value_name = "N")]
    pub shots: Option<u32>,
    /// Wrap each prompt in the model's chat template
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub chat_template: Option<bool>,
}

pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let value =
        move |name: String| choices.iter().find(|(id, _)| *id == name).expect("clap checked the name").1;
    PossibleValuesParser::new(choices.map(|(id, _)| PossibleValue::new(id))).map(value)
}

/// A model's card, and its folder if the user gave one.
pub type Found = (ModelCard, Option<PathBuf>);

/// The files of the models that the user gave as folders.
pub fn model_files(found: &[Found]) -> impl Iterator<Item = PathBuf> {
    let files = |(card, folder): &Found| -> Vec<_> {
        folder.iter().flat_map(|folder| card.files.iter().map(|file| folder.join(&file.name))).collect()
    };
    found.iter().flat_map(files)
}

/// What a set-up comes to.
pub struct Resolved {
    pub experiment: Experiment,
    /// All of the data's, before any limit.
    pub items: Vec<Item>,
    /// What the results will not show: that a method was corrected since the link, or that rows were left out.
    pub warnings: Vec<Warning>,
}

impl Setup {
    /// Refuses flags that suit no kind of experiment.
    pub fn check(&self) -> Result<()> {
        ensure!(self.map.is_empty() || self.data.is_some(), "--map needs --data.");
        ensure!(
            self.perturb.len() < 2 || self.perturb.iter().all(|text| text != "all" && text != "none"),
            "--perturb all and --perturb none stand alone."
        );
        Ok(())
    }

    /// The experiment and all of its data's items. Flags change the starting experiment, except that a
    /// file which it pins is checked.
    pub fn resolve(&self) -> Result<Resolved> {
        self.check()?;
        let start = match &self.experiment {
            Some(source) => open(source)?,
            None => Experiment::default(),
        };
        let correction = start.correction();
        let (mut experiment, Loaded { items, notes, .. }) = self.data(start)?;
        experiment.limit = self.limit.or(experiment.limit);
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        let prompt = &mut experiment.prompt;
        prompt.scoring = self.scoring.unwrap_or(prompt.scoring);
        prompt.shots = self.shots.unwrap_or(prompt.shots);
        prompt.chat_template = self.chat_template.unwrap_or(prompt.chat_template);
        self.choose(Medium::Text, &mut experiment.probes, &mut experiment.repairs);

        match &self.perturb[..] {
            [] => {}
            [word] if word == "all" => {
                experiment.perturbations = Spec::all(&items, experiment.prompt.scoring)
            }
            [word] if word == "none" => experiment.perturbations.clear(),
            specs => {
                experiment.perturbations =
                    specs.iter().map(|text| Spec::parse(text, &items)).collect::<Result<_, _>>()?;
            }
        }
        let experiment = experiment.versioned();
        Plan::new(experiment.clone())?.check(&items)?;
        let notices = correction.map(|notice| ("corrected", notice)).into_iter().chain(notes.warnings());
        let warnings = notices.map(|(id, message)| Warning { id: id.into(), message }).collect();
        Ok(Resolved { experiment, items, warnings })
    }

    /// Replaces an experiment's probes and repairs by any that the flags give.
    pub fn choose(&self, medium: Medium, probes: &mut Vec<String>, repairs: &mut Vec<String>) {
        if !self.probe.is_empty() {
            probes.clear();
        }
        for word in &self.probe {
            let ids = match &**word {
                "none" => Vec::new(),
                "default" => USUAL.into(),
                "all" => Method::ids(medium, false),
                id => vec![id],
            };
            let new: Vec<_> = ids.into_iter().map(String::from).filter(|id| !probes.contains(id)).collect();
            probes.extend(new);
        }
        if !self.repair.is_empty() {
            *repairs = self.repair.iter().filter(|id| *id != "none").cloned().collect();
        }
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.data
            .iter()
            .flat_map(|name| data::paths(name))
            .flatten()
            .chain(self.experiment.iter().map(PathBuf::from))
    }

    /// Reads the data, and gives the experiment its pin.
    fn data(&self, mut experiment: Experiment) -> Result<(Experiment, Loaded)> {
        let (pin, is_old) = (experiment.data.clone(), experiment.is_before_corrections());
        let admit = |given: &Loaded| Ok(pin.admit(&given.pin, &given.notes, is_old).map(drop)?);
        let given = match (&self.data, pin.source, pin.hub_file()) {
            (None, _, Some(file)) => Loaded::download(&file, pin.mapping.clone(), admit)?,
            (None, Source::Builtin, _) => {
                Loaded { items: pin.builtin_items()?, pin: pin.clone(), notes: Default::default() }
            }
            (None, ..) => bail!(
                "This experiment was made with the file {}. Give that file with --data.",
                quote(&pin.name)
            ),
            (Some(name), Source::File, _) => {
                let given = Loaded::open(name, self.map.applied_to(pin.mapping.clone())?)?;
                // --map may change the items of the very file that is pinned, as by naming its classes.
                let is_remapped =
                    || Loaded::open(name, pin.mapping.clone()).is_ok_and(|plain| admit(&plain).is_ok());
                admit(&given).or_else(|error| {
                    if !self.map.is_empty() && is_remapped() { Ok(()) } else { Err(error) }
                })?;
                given
            }
            (Some(name), ..) => {
                let given = Loaded::open(name, self.map.applied_to(Mapping::default())?)?;
                if given.pin.sha256 != pin.sha256 || self.experiment.is_none() {
                    experiment = experiment.with_data(given.pin.clone(), &given.items);
                }
                given
            }
        };
        if given.pin.sha256 != experiment.data.sha256 {
            experiment.data = given.pin.clone();
        }
        Ok((experiment, given))
    }
}

fn open(source: &str) -> Result<Experiment> {
    let path = Path::new(source);
    if !path.is_file() && !source.to_lowercase().ends_with(".json") {
        return Ok(link::decode(source)?);
    }
    let json =
        data::read_capped(path, export::MAX_BYTES as u64).with_context(|| format!("Cannot read {source}"))?;
    let opened = export::open(&json)
        .with_context(|| format!("Cannot run {source} (give a file of questions with --data)"))?;
    let (Opened::Runs(experiment, _) | Opened::Experiment(experiment)) = opened;
    Ok(*experiment)
}

/// The models that the user named, or else those pinned. A folder that is pinned must be among those named.
pub fn find_models<'a>(pins: impl Iterator<Item = &'a ModelRef>, names: &[String]) -> Result<Vec<Found>> {
    let find =
        |name: &String| if name == SMALL_CNN { Ok((small_cnn(), None)) } else { brittle_net::find(name) };
    let mut found = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    for pin in pins {
        let name = quote(pin.name());
        if pin.is_folder() && names.is_empty() {
            bail!("This experiment was made with the model folder {name}. Give that folder with --model.");
        } else if pin.is_folder() {
            // The link keeps the folder's old name.
            let same = found.iter_mut().find(|(card, _)| card.model.revision == pin.revision);
            let missing = || {
                format!(
                    "--model does not give the model {name} that the experiment was made with: their hashes differ."
                )
            };
            same.with_context(missing)?.0.model = pin.clone();
        } else if names.is_empty() {
            found.push((
                if *pin == small_cnn().model { small_cnn() } else { brittle_net::find_pinned(pin)? },
                None,
            ));
        }
    }
    Ok(found)
}

/// Gives the experiment the models that [`find_models`] finds.
pub fn models(
    experiment: &mut Experiment,
    names: &[String],
    precision: Option<Precision>,
) -> Result<Vec<Found>> {
    let pins: Vec<_> = experiment.models().map(|(model, precision)| (model.clone(), precision)).collect();
    let found = find_models(pins.iter().map(|(model, _)| model), names)?;
    let pinned = |index: usize, model: &ModelRef| {
        let same = pins.get(index).into_iter().chain(&pins).find(|(pin, _)| pin == model);
        same.map_or(experiment.precision, |&(_, precision)| precision)
    };
    let chosen = |(index, (card, _)): (usize, &Found)| {
        (card.model.clone(), precision.unwrap_or_else(|| pinned(index, &card.model)))
    };
    let mut models: Vec<_> = found.iter().enumerate().map(chosen).collect();
    (experiment.model, experiment.precision) = models.remove(0);
    experiment.others = models;
    *experiment = experiment.clone().versioned();
    experiment.validate()?;
    Ok(found)
}
