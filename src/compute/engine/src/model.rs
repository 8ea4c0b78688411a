//! A loaded model and what it can do: score continuations and write, or classify.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use brittle_base::model::{CONFIG, Mismatch, Precision, TOKENIZER};
use brittle_probes::maths::linear::vectors;
use brittle_probes::maths::null_space::OutputLayer;
use brittle_text::classifier::match_classes;
use brittle_text::query::{Mode, Request};

use crate::device::Compute;
use crate::files::{ModelFiles, read_json};
use crate::generation::Generation;
use crate::models::{self, Classifier, Limits, Loaded, Network};
use crate::recording::{Parts, Recorder, Watch, add_angles, in_turn, output_rows};
use crate::taps::Tap;
use crate::tokenizer::{Segmented, Tokenizer, Tokens};
use crate::tuning::Tunable;
use crate::writing::{self, Assignment};
use crate::{Error, Result, packing};

/// A network with its tokenizer, on a device.
pub struct TextModel {
    network: Loaded,
    tokenizer: Tokenizer,
    generation: Generation,
    compute: Compute,
    /// A classifier's weights for each class, once a probe has needed them.
    class_rows: OnceCell<Vec<Vec<f32>>>,
    pub(crate) precision: Precision,
    /// A classifier's copy for TENT, once that is loaded.
    pub(crate) tunable: OnceCell<Tunable<Classifier>>,
}

/// What a model gives for a [`Request`].
#[derive(Clone, Debug, PartialEq)]
pub enum ModelReply {
    /// A log-likelihood or a logit for each continuation.
    Scores(Vec<f32>),
    /// What it wrote.
    Text(String),
}

/// A request as token ids.
#[derive(Clone, PartialEq)]
pub(crate) enum Encoded {
    Score(Tokens),
    /// A text, and the class that each continuation names.
    Classify(Segmented, Vec<usize>),
    Write(Assignment),
    TooLong,
}

impl Encoded {
    /// Every token that the model is given.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        let (prompt, continuations): (&[u32], &[Vec<u32>]) = match self {
            Self::Score(tokens) => (&tokens.prompt, &tokens.continuations),
            Self::Classify(text, _) => (&text.ids, &[]),
            Self::Write(assignment) => (&assignment.prompt, &[]),
            Self::TooLong => (&[], &[]),
        };
        prompt.iter().chain(continuations.iter().flatten()).copied()
    }
}

impl TextModel {
    /// Loads a model from unmodified Hub files, with its exact weights.
    pub async fn load(files: &impl ModelFiles, compute: &Compute) -> Result<Self> {
        Self::load_as(files, Precision::Exact, compute).await
    }

    /// Loads a model at a precision. Weights that are not packed to it yet are packed as they load.
    pub async fn load_as(files: &impl ModelFiles, precision: Precision, compute: &Compute) -> Result<Self> {
        let config = read_json(files, CONFIG).await?;
        let network = compute.guard(models::load(&config, files, precision, compute.device(), None)).await?;
        let tokenizer = Tokenizer::load(files).await?;
        let generation = Generation::read(files, &config, tokenizer.end_token()).await?;
        Ok(Self {
            network,
            tokenizer,
            generation,
            compute: compute.clone(),
            class_rows: OnceCell::new(),
            precision,
            tunable: OnceCell::new(),
        })
    }

    /// The model's tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// The text of the token that ends a reply.
    pub(crate) fn end_text(&self) -> Option<String> {
        self.tokenizer.token_text(*self.generation.ends.first()?)
    }

    /// The device that it is on.
    pub fn compute(&self) -> &Compute {
        &self.compute
    }

    /// Whether it is a classifier, which takes only requests to classify.
    pub fn is_classifier(&self) -> bool {
        matches!(self.network, Loaded::Classifier(_))
    }

    pub(crate) fn limits(&self) -> Limits {
        match &self.network {
            Loaded::Language(network) => network.limits(),
            Loaded::Classifier(classifier) => classifier.encoder.limits,
        }
    }

    /// The reply to each request, or `None` for one that does not fit the model's context. A reply
    /// does not depend on what else is in the call.
    pub async fn reply(&self, requests: &[Request]) -> Result<Vec<Option<ModelReply>>> {
        let untapped = &mut |_: &str, activations| activations;
        let replies = self.reply_encoded(&self.encode_all(requests)?, untapped, Watch::default()).await?;
        Ok(replies.into_iter().map(|own| own.map(|(reply, _)| reply)).collect())
    }

    /// As [`reply`](Self::reply), for requests that are scored.
    pub async fn score(&self, requests: &[Request]) -> Result<Vec<Option<Vec<f32>>>> {
        self.score_tapped(requests, &mut |_, activations| activations).await
    }

    /// As [`score`](Self::score), passing the activations of each batch through `tap`.
    pub async fn score_tapped(
        &self,
        requests: &[Request],
        tap: &mut Tap<'_>,
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let scores = |(reply, _)| if let ModelReply::Scores(scores) = reply { scores } else { Vec::new() };
        let replies = self.reply_encoded(&self.encode_all(requests)?, tap, Watch::default()).await?;
        Ok(replies.into_iter().map(|reply| reply.map(scores)).collect())
    }

    /// Each reply comes with what `watch` asks for.
    pub(crate) async fn reply_encoded(
        &self,
        encoded: &[Encoded],
        tap: &mut Tap<'_>,
        watch: Watch,
    ) -> Result<Vec<Option<(ModelReply, Parts)>>> {
        let replies = async {
            match &self.network {
                Loaded::Language(network) => self.continue_all(&**network, encoded, tap, watch).await,
                Loaded::Classifier(classifier) => self.classify(classifier, encoded, tap, watch).await,
            }
        };
        self.compute.guard(replies).await
    }

    async fn continue_all(
        &self,
        network: &dyn Network,
        encoded: &[Encoded],
        tap: &mut Tap<'_>,
        watch: Watch,
    ) -> Result<Vec<Option<(ModelReply, Parts)>>> {
        let limits = network.limits();
        let scored = encoded
            .iter()
            .filter_map(|one| if let Encoded::Score(tokens) = one { Some(tokens) } else { None });
        let batches = packing::batches(scored, self.compute.batch_tokens(limits.widest), limits.one_sequence);
        let (mut parts, mut recorders) = (Vec::new(), Vec::new());
        for batch in &batches {
            let recorder = recorders.push_mut(Recorder::new(watch, batch.len()));
            parts.extend(network.log_probabilities(batch, &mut |name, x| {
                recorder.record(name, &x, || network.rows_of(batch, name));
                tap(name, x)
            }));
        }
        let mut per_token = self.compute.read_all(parts).await?.into_iter();
        let mut scores = BTreeMap::new();
        for row in batches.iter().flatten() {
            for ids in &row.continuations {
                scores.insert((&row.prompt, ids), per_token.by_ref().take(ids.len()).sum::<f32>());
            }
        }

        let prompts = batches.iter().flatten().map(|row| &row.prompt);
        let recorded: BTreeMap<_, _> = prompts.zip(Recorder::read(recorders, &self.compute).await?).collect();

        let written = encoded
            .iter()
            .filter_map(|one| if let Encoded::Write(assignment) = one { Some(assignment) } else { None });
        let texts =
            writing::write((network, &self.tokenizer, &self.generation, &self.compute), written).await?;
        let reply = |one: &Encoded| match one {
            Encoded::Score(Tokens { prompt, continuations }) => {
                let parts = with_angles(
                    &recorded[prompt],
                    watch,
                    continuations.iter().map(|ids| network.vocabulary().output_row(ids[0])),
                );
                Some((
                    ModelReply::Scores(continuations.iter().map(|ids| scores[&(prompt, ids)]).collect()),
                    parts,
                ))
            }
            Encoded::Write(assignment) => Some((ModelReply::Text(texts[assignment].clone()), Parts::new())),
            _ => None,
        };
        Ok(encoded.iter().map(reply).collect())
    }

    async fn classify(
        &self,
        classifier: &Classifier,
        encoded: &[Encoded],
        tap: &mut Tap<'_>,
        watch: Watch,
    ) -> Result<Vec<Option<(ModelReply, Parts)>>> {
        let asked = || {
            encoded.iter().map(|one| {
                if let Encoded::Classify(text, classes) = one { Some((text, classes)) } else { None }
            })
        };
        let mut texts: Vec<&Segmented> = asked().flatten().map(|(text, _)| text).collect();
        texts.sort();
        texts.dedup();
        let budget = self.compute.batch_tokens(classifier.encoder.limits.widest);
        let batches = packing::greedy_groups(texts.clone(), budget, |_, text| text.ids.len());
        let (mut logits, mut recorders) = (Vec::new(), Vec::new());
        for batch in &batches {
            let recorder = recorders.push_mut(Recorder::new(watch, batch.len()));
            logits.push(classifier.logits(batch, &mut |name, x| {
                recorder.record(name, &x, || in_turn(batch.iter().map(|text| text.ids.len())));
                tap(name, x)
            }));
        }
        let logits = self.compute.read_all(logits).await?;
        if watch.angles && self.class_rows.get().is_none() {
            let any_text = Segmented { ids: vec![0], segments: vec![0] };
            let rows = output_rows(&self.compute, |tap| classifier.logits(&[&any_text], tap)).await?;
            self.class_rows.get_or_init(|| rows);
        }
        let found =
            logits.chunks(classifier.classes.len()).zip(Recorder::read(recorders, &self.compute).await?);
        let found: BTreeMap<_, _> = texts.into_iter().zip(found).collect();
        let reply = |(text, classes): (&Segmented, &Vec<usize>)| {
            let (logits, parts) = &found[text];
            let rows = classes.iter().filter_map(|&class| Some(self.class_rows.get()?[class].clone()));
            (
                ModelReply::Scores(classes.iter().map(|&class| logits[class]).collect()),
                with_angles(parts, watch, rows),
            )
        };
        Ok(asked().map(|one| one.map(reply)).collect())
    }

    pub(crate) fn encode_all(&self, requests: &[Request]) -> Result<Vec<Encoded>> {
        requests.iter().map(|request| self.encode(request)).collect()
    }

    pub(crate) fn encode(&self, request: &Request) -> Result<Encoded> {
        let limits = self.limits();
        let tokenized = || self.tokenizer.encode(request, limits.one_sequence);
        let read = |prompt: usize, reply: usize| {
            if limits.one_sequence { prompt + reply - 1 } else { prompt.max(reply) }
        };
        let (length, encoded) = match (&request.mode, &self.network) {
            (Mode::Score, Loaded::Language(_)) => {
                let tokens = tokenized()?;
                let longest = tokens.continuations.iter().map(Vec::len).max().unwrap_or(1);
                (read(tokens.prompt.len(), longest), Encoded::Score(tokens))
            }
            (Mode::Write { until, max_tokens }, Loaded::Language(_)) => {
                self.generation.check()?;
                let (prompt, max_tokens) =
                    (tokenized()?.prompt, (*max_tokens as usize).clamp(1, limits.context + 1));
                (
                    read(prompt.len(), max_tokens),
                    Encoded::Write(Assignment { prompt, until: until.clone(), max_tokens }),
                )
            }
            (Mode::Classify, Loaded::Classifier(classifier)) => {
                let text = self.tokenizer.segmented(&request.prompt, request.pair.as_deref())?;
                if !text.segments.iter().all(|&segment| classifier.encoder.has_segment(segment)) {
                    return Err(Error::file(TOKENIZER, "it marks a segment that the weights do not have"));
                }
                (
                    text.ids.len(),
                    Encoded::Classify(text, match_classes(&classifier.classes, &request.continuations)?),
                )
            }
            (Mode::Classify, _) => return Err(Error::unsupported("it is not a classifier")),
            _ => return Err(Mismatch::NotLabelled.into()),
        };
        if encoded.ids().any(|id| id as usize >= limits.vocabulary) {
            return Err(Error::file(TOKENIZER, "it has tokens that the weights do not"));
        }
        Ok(if length <= limits.context { encoded } else { Encoded::TooLong })
    }
}

/// `rows` are the output layer's for each possible answer.
fn with_angles(parts: &Parts, watch: Watch, rows: impl Iterator<Item = Vec<f32>>) -> Parts {
    let mut parts = parts.clone();
    if watch.angles {
        add_angles(
            &mut parts,
            OutputLayer::new(vectors(Vec::from_iter(rows).iter().map(Vec::as_slice))).as_ref(),
        );
    }
    parts
}
