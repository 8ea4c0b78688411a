//! A loaded model's capability: scoring continuations.

use std::collections::BTreeMap;

use brittle_core::model::{Precision, TOKENIZER};
use brittle_core::query::Request;

use crate::device::Compute;
use crate::files::Files;
use crate::models::{self, Network};
use crate::taps::Tap;
use crate::tokenizer::{Tokenizer, Tokens};
use crate::{Error, Result, packing};

/// A network with its tokenizer, on a device.
pub struct LanguageModel {
    network: Box<dyn Network>,
    tokenizer: Tokenizer,
    compute: Compute,
}

impl LanguageModel {
    /// Loads a model from unmodified Hub files, with its exact weights.
    pub async fn load(files: &impl Files, compute: &Compute) -> Result<Self> {
        Self::load_as(files, Precision::Exact, compute).await
    }

    /// Loads a model at a precision. Weights that are not packed to it yet are packed as they load.
    pub async fn load_as(files: &impl Files, precision: Precision, compute: &Compute) -> Result<Self> {
        let network = compute.guard(models::load(files, precision, compute.device())).await?;
        Ok(Self { network, tokenizer: Tokenizer::load(files).await?, compute: compute.clone() })
    }

    /// The model's tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// The device that it is on.
    pub fn compute(&self) -> &Compute {
        &self.compute
    }

    /// The log-likelihood of each continuation of each request, or `None` for a request that
    /// does not fit the model's context. Scores do not depend on what else is in the call.
    pub async fn score(&self, requests: &[Request]) -> Result<Vec<Option<Vec<f32>>>> {
        self.score_tapped(requests, &mut |_, activations| activations).await
    }

    /// As [`score`](Self::score), passing the activations of each batch through `tap`.
    pub async fn score_tapped(
        &self,
        requests: &[Request],
        tap: &mut Tap<'_>,
    ) -> Result<Vec<Option<Vec<f32>>>> {
        self.score_tokens(&self.encode_all(requests)?, tap).await
    }

    pub(crate) async fn score_tokens(
        &self,
        encoded: &[Option<Tokens>],
        tap: &mut Tap<'_>,
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let limits = self.network.limits();
        let budget = self.compute.batch_tokens(limits.widest);
        let batches = packing::batches(encoded.iter().flatten(), budget, limits.one_sequence);
        // Every batch is sent to the device before anything is read back.
        let passes = async {
            let parts: Vec<_> =
                batches.iter().flat_map(|batch| self.network.log_probabilities(batch, tap)).collect();
            let mut per_token = Vec::new();
            for part in parts {
                per_token.extend(self.compute.read(part).await?);
            }
            Ok(per_token)
        };
        let mut per_token = self.compute.guard(passes).await?.into_iter();

        let mut scores = BTreeMap::new();
        for row in batches.iter().flatten() {
            for ids in &row.continuations {
                scores.insert((&row.prompt, ids), per_token.by_ref().take(ids.len()).sum::<f32>());
            }
        }
        let look_up =
            |tokens: &Tokens| tokens.continuations.iter().map(|ids| scores[&(&tokens.prompt, ids)]).collect();
        Ok(encoded.iter().map(|tokens| tokens.as_ref().map(look_up)).collect())
    }

    /// Each request's tokens, unless they do not fit the context.
    pub(crate) fn encode_all(&self, requests: &[Request]) -> Result<Vec<Option<Tokens>>> {
        requests.iter().map(|request| self.encode(request)).collect()
    }

    fn encode(&self, request: &Request) -> Result<Option<Tokens>> {
        let limits = self.network.limits();
        let tokens = self.tokenizer.encode(request, limits.one_sequence)?;
        if tokens
            .continuations
            .iter()
            .flatten()
            .chain(&tokens.prompt)
            .any(|&id| id as usize >= limits.vocabulary)
        {
            return Err(Error::file(TOKENIZER, "it has tokens that the weights do not"));
        }
        let longest = tokens.continuations.iter().map(Vec::len).max().unwrap_or(1);
        let read = if limits.one_sequence {
            tokens.prompt.len() + longest - 1
        } else {
            tokens.prompt.len().max(longest)
        };
        Ok((read <= limits.context).then_some(tokens))
    }
}
