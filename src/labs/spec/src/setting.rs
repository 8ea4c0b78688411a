//! A lab's settings: how they are declared, checked and read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Something that a visitor can set.
#[derive(Debug, PartialEq, Serialize)]
pub struct Setting {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// Its value unless another is given.
    pub default: &'static str,
    /// What it can be.
    pub values: Values,
    /// Whether it can change in mid-run. Changing any other starts the run again.
    pub live: bool,
    /// The setting and the value without which it has no effect.
    pub needs: Option<[&'static str; 2]>,
}

/// What a [`Setting`] can be.
#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Values {
    /// Any number from the first of these to the last. The page offers just these.
    Number(&'static [f64]),
    /// The same, if it is whole.
    Whole(&'static [f64]),
    /// One of these ids, each with its name on the page.
    Choice(&'static [[&'static str; 2]]),
}

impl Setting {
    pub(crate) const fn new(
        id: &'static str,
        label: &'static str,
        default: &'static str,
        values: Values,
    ) -> Self {
        Self { id, label, default, values, live: false, needs: None }
    }

    pub(crate) const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    pub(crate) const fn needing(self, id: &'static str, value: &'static str) -> Self {
        Self { needs: Some([id, value]), ..self }
    }

    /// `value` as links hold it, or what it should be.
    pub fn accept(&self, value: &str) -> Result<String, String> {
        let (value, is_whole) = (value.trim(), matches!(self.values, Values::Whole(_)));
        let accepted = match self.values {
            Values::Choice(all) => {
                all.iter().find(|[id, _]| id.eq_ignore_ascii_case(value)).map(|[id, _]| (*id).into())
            }
            Values::Number(all) | Values::Whole(all) => {
                let fits = |own: &f64| {
                    (all[0]..=all[all.len() - 1]).contains(own) && !(is_whole && own.fract() > 0.0)
                };
                value.parse().ok().filter(fits).map(|own| (own + 0.0).to_string())
            }
        };
        accepted.ok_or_else(|| self.range())
    }

    /// What it can be, in words.
    pub fn range(&self) -> String {
        match self.values {
            Values::Number(all) => format!("a number from {} to {}", all[0], all[all.len() - 1]),
            Values::Whole(all) => format!("a whole number from {} to {}", all[0], all[all.len() - 1]),
            Values::Choice(all) => {
                format!("one of: {}", Vec::from_iter(all.iter().map(|[id, _]| *id)).join(", "))
            }
        }
    }

    /// The values to offer beside `current`, each with its name.
    pub fn offers(&self, current: &str) -> Vec<[String; 2]> {
        match self.values {
            Values::Choice(all) => all.iter().map(|own| own.map(String::from)).collect(),
            Values::Number(all) | Values::Whole(all) => {
                let mut all = Vec::from_iter(all.iter().copied().chain(current.parse()));
                all.sort_by(f64::total_cmp);
                all.dedup();
                all.iter().map(|own| [own.to_string(), own.to_string()]).collect()
            }
        }
    }

    /// Its name with that of a value.
    pub fn say(&self, value: &str) -> String {
        let name =
            self.offers(value).into_iter().find(|[id, _]| id == value).map_or(value.into(), |[_, name]| name);
        format!("{}: {name}", self.label)
    }
}

/// A value for each setting of a lab. Reading one that a checked plan lacks is a bug, and panics.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Settings(pub BTreeMap<String, String>);

impl Settings {
    /// The value of a setting, as links hold it.
    pub fn get(&self, id: &str) -> &str {
        &self.0[id]
    }

    /// The value of a number.
    pub fn number(&self, id: &str) -> f64 {
        self.get(id).parse().expect("the plan was checked")
    }

    /// The value of a whole number.
    pub fn whole(&self, id: &str) -> usize {
        self.number(id) as usize
    }
}
