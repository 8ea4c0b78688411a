//! A perturbation with its settings, as links and the command line give it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Perturbation, REGISTRY};
use crate::format::quote;
use crate::item::Item;
use crate::result::LeftOut;

/// The value of each setting, by id.
pub type Params = BTreeMap<String, String>;

/// A perturbation at one version, with every setting resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// The perturbation's id.
    pub id: String,
    /// The perturbation's version.
    pub version: u32,
    /// Its settings.
    pub params: Params,
}

/// Why a perturbation cannot be used as given.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SettingsError {
    #[error("This version of Brittle has no perturbation {}. It has: {}.", quote(.0), list(REGISTRY.iter().map(|p| p.id)))]
    Unknown(String),
    #[error("This version of Brittle has no version {version} of {id}. A newer Brittle may.")]
    Version { id: String, version: u32 },
    #[error("Write the setting {} as key=value.", quote(.0))]
    Syntax(String),
    #[error("{id} has no setting {}. Its settings: {known}.", quote(.key))]
    Key { id: String, key: String, known: String },
    #[error("In {id}, {key} must be one of: {known}.")]
    Value { id: String, key: &'static str, known: String },
    #[error("{0} is given twice. Run one experiment for each setting.")]
    Twice(String),
    #[error("“{label}” can change nothing in this data, because {}. {advice}", .why.reason())]
    Inapplicable { label: &'static str, why: LeftOut, advice: &'static str },
}

fn list<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    let ids: Vec<_> = ids.collect();
    if ids.is_empty() { "none".into() } else { ids.join(", ") }
}

impl Spec {
    /// `perturbation` with the `given` settings, and for the rest the defaults that suit `items`.
    pub fn resolve(perturbation: &Perturbation, given: Params, items: &[Item]) -> Self {
        let mut params = given.clone();
        for param in perturbation.params {
            params.entry(param.id.into()).or_insert_with(|| param.choices[0].id.into());
        }
        for param in perturbation.params.iter().filter(|param| !given.contains_key(param.id)) {
            let candidates = param.choices.iter().map(|choice| {
                let mut candidate = params.clone();
                candidate.insert(param.id.into(), choice.id.into());
                candidate
            });
            if let Some(suitable) =
                { candidates }.find(|candidate| perturbation.check(candidate, items).is_ok())
            {
                params = suitable;
            }
        }
        Self { id: perturbation.id.into(), version: perturbation.version, params }
    }

    /// Reads `ID[:key=value,…]`, with the defaults that suit `items`.
    pub fn parse(text: &str, items: &[Item]) -> Result<Self, SettingsError> {
        let (id, settings) = text.split_once(':').unwrap_or((text, ""));
        let perturbation = find(id.trim())?;
        let mut given = Params::new();
        for setting in settings.split(',').filter(|setting| !setting.trim().is_empty()) {
            let (key, value) =
                setting.split_once('=').ok_or_else(|| SettingsError::Syntax(setting.into()))?;
            if given.insert(key.trim().into(), value.trim().into()).is_some() {
                return Err(SettingsError::Twice(quote(key)));
            }
        }
        let spec = Self::resolve(perturbation, given, items);
        spec.perturbation()?;
        Ok(spec)
    }

    /// The perturbation that this names, if its version and settings are valid.
    pub fn perturbation(&self) -> Result<&'static Perturbation, SettingsError> {
        let perturbation = find(&self.id)?;
        let id = self.id.clone();
        if self.version != perturbation.version {
            return Err(SettingsError::Version { id, version: self.version });
        }
        let keys = || perturbation.params.iter().map(|param| param.id);
        if let Some(key) = self.params.keys().find(|&key| keys().all(|known| known != key)) {
            return Err(SettingsError::Key { id, key: key.clone(), known: list(keys()) });
        }
        for param in perturbation.params {
            let values = || param.choices.iter().map(|choice| choice.id);
            if !self.params.get(param.id).is_some_and(|value| values().any(|known| known == value)) {
                return Err(SettingsError::Value { id, key: param.id, known: list(values()) });
            }
        }
        Ok(perturbation)
    }
}

fn find(id: &str) -> Result<&'static Perturbation, SettingsError> {
    REGISTRY
        .iter()
        .copied()
        .find(|perturbation| perturbation.id == id)
        .ok_or_else(|| SettingsError::Unknown(id.into()))
}

/// Checks each spec, and that no two would give conditions the same id.
pub fn validate(specs: &[Spec]) -> Result<(), SettingsError> {
    for (index, spec) in specs.iter().enumerate() {
        spec.perturbation()?;
        if specs[..index].iter().any(|earlier| earlier.id == spec.id) {
            return Err(SettingsError::Twice(spec.id.clone()));
        }
    }
    Ok(())
}
