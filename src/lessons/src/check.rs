//! One comparison in a lesson's claim, such as `/conditions/1/delta > 0.2`.

use brittle_base::format::{quote, significant};
use serde::Serialize;
use serde_json::Value;

type Relation = fn(&f64, &f64) -> bool;

const RELATIONS: [(&str, Relation); 5] =
    [("<", f64::lt), ("<=", f64::le), ("=", f64::eq), (">=", f64::ge), (">", f64::gt)];

/// Two sides and a relation. A side is a number, `true`, `false`, or a JSON pointer to one in a report.
pub struct Check<'a> {
    sides: [&'a str; 2],
    /// The relation as it is written.
    sign: &'static str,
    relation: Relation,
}

/// The result of a check on one report.
#[derive(Debug, PartialEq, Serialize)]
pub struct CheckOutcome {
    /// The check as it was written.
    pub check: String,
    /// It is false if the report lacks one of its values.
    pub holds: bool,
    /// The check with the report's values in place of its pointers.
    pub found: String,
}

/// The number or the truth value that one side stands for.
fn value(side: &str, report: &Value) -> Option<Value> {
    let value =
        if side.starts_with('/') { report.pointer(side).cloned() } else { serde_json::from_str(side).ok() };
    value.filter(|value| value.is_number() || value.is_boolean())
}

impl<'a> Check<'a> {
    /// Reads a check, which has spaces between its three parts. Its left side must be a pointer.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let parsed = || {
            let [left, sign, right] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            let (sign, relation) = RELATIONS.into_iter().find(|(written, _)| *written == sign)?;
            let is_literal = value(right, &Value::Null).is_some();
            let is_valid = left.starts_with('/') && (right.starts_with('/') || is_literal);
            is_valid.then_some(Self { sides: [left, right], sign, relation })
        };
        parsed().ok_or_else(|| format!("Write the check {} as “/conditions/1/delta > 0.2” is.", quote(text)))
    }

    /// Judges a JSON report.
    pub fn on(&self, report: &Value) -> CheckOutcome {
        let Self { sign, relation, .. } = self;
        let values = self.sides.map(|side| value(side, report));
        let as_number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
        let [left, right] = values.each_ref().map(|value| value.as_ref().and_then(as_number));
        let shown = values.map(|value| match value {
            None => "(not in the report)".into(),
            Some(value) => value.as_f64().map_or(value.to_string(), significant),
        });
        CheckOutcome {
            check: self.sides.join(&format!(" {sign} ")),
            holds: left.zip(right).is_some_and(|(left, right)| relation(&left, &right)),
            found: shown.join(&format!(" {sign} ")),
        }
    }
}
